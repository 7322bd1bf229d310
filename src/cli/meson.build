cli_sources = files(
  'main.c',
  'ps-cli-function.c',
  'ps-cli.c',
  'ps-command-annotate.c',
  'ps-command-branches.c',
  'ps-command-diff.c',
  'ps-command-dump.c',
  'ps-command-events.c',
  'ps-command-export.c',
  'ps-command-info.c',
  'ps-command-memory.c',
  'ps-command-pack.c',
  'ps-command-report.c',
  'ps-command-script.c',
  'ps-command-tree.c',
)

cli_commands = []
foreach name : ['info', 'report', 'tree', 'script', 'annotate', 'branches', 'memory', 'diff', 'export', 'pack', 'dump', 'events']
  cli_commands += 'X(@0@)'.format(name)
endforeach
configure_file(output: 'ps-commands.h', configuration: {'PS_COMMANDS(X)': ' '.join(cli_commands)})

perfscope_cli = executable('perfscope-cli', cli_sources, dependencies: [output_dep, load_dep], install: true)

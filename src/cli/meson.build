cli_sources = run_command(list_sources, '.', check: true).stdout().split()

cli_commands = []
foreach name : ['record', 'info', 'findings', 'report', 'tree', 'script', 'annotate', 'waits', 'processes', 'spans',
                'branches', 'memory', 'diff', 'export', 'pack', 'dump', 'events', 'catalogs', 'cache']
  cli_commands += 'X(@0@)'.format(name)
endforeach
configure_file(output: 'ps-commands.h', configuration: {'PS_COMMANDS(X)': ' '.join(cli_commands)})

perfscope_cli = executable('perfscope-cli', cli_sources, dependencies: [output_dep, load_dep], link_depends: [canvas_module, fetch_module],
                           install: true)

output_sources = run_command('find', '.', '-name', '*.c', check: true).stdout().split()

output_deps = [model_dep]
output_dep = declare_dependency(
  link_with: static_library('ps-output', output_sources, dependencies: output_deps),
  include_directories: include_directories('.'),
  dependencies: output_deps,
)

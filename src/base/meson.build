base_sources = run_command('find', '.', '-name', '*.c', check: true).stdout().split()

base_deps = [gio_dep, math_dep, declare_dependency(include_directories: include_directories('../..'))]
base_dep = declare_dependency(
  link_with: static_library('ps-base', base_sources, dependencies: base_deps),
  include_directories: include_directories('.'),
  dependencies: base_deps,
)

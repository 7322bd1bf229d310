catalog_sources = run_command('find', '.', '-name', '*.c', check: true).stdout().split()

catalog_deps = [symbols_dep, json_dep]
catalog_dep = declare_dependency(
  link_with: static_library('ps-catalog', catalog_sources, dependencies: catalog_deps),
  include_directories: include_directories('.'),
  dependencies: catalog_deps,
)

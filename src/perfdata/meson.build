perfdata_sources = run_command('find', '.', '-name', '*.c', check: true).stdout().split()

perfdata_deps = [base_dep, zstd_dep, traceevent_dep]
perfdata_dep = declare_dependency(
  link_with: static_library('ps-perfdata', perfdata_sources, dependencies: perfdata_deps),
  include_directories: include_directories('.'),
  dependencies: perfdata_deps,
)

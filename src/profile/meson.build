profile_sources = run_command('find', '.', '-name', '*.c', check: true).stdout().split()

profile_deps = [catalog_dep]
profile_dep = declare_dependency(
  link_with: static_library('ps-profile', profile_sources, dependencies: profile_deps),
  include_directories: include_directories('.'),
  dependencies: profile_deps,
)

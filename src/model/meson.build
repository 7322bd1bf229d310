model_sources = run_command('find', '.', '-name', '*.c', check: true).stdout().split()

model_deps = [profile_dep]
model_dep = declare_dependency(
  link_with: static_library('ps-model', model_sources, dependencies: model_deps),
  include_directories: include_directories('.'),
  dependencies: model_deps,
)

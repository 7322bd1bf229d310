base_sources = files(
  'ps-alloc.c',
  'ps-blocks.c',
  'ps-build-id.c',
  'ps-codec.c',
  'ps-error.c',
  'ps-id-map.c',
  'ps-output-file.c',
  'ps-parallel.c',
  'ps-paths.c',
  'ps-sort.c',
  'ps-symbol-name.c',
  'ps-text.c',
)

base_deps = [gio_dep, math_dep, declare_dependency(include_directories: include_directories('../..'))]
base_dep = declare_dependency(
  link_with: static_library('ps-base', base_sources, dependencies: base_deps),
  include_directories: include_directories('.'),
  dependencies: base_deps,
)

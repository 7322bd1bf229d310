uses = [gio_dep, math_dep, declare_dependency(include_directories: include_directories('../..'))]
sources += files(
  'ps-alloc.c',
  'ps-background.c',
  'ps-blocks.c',
  'ps-build-id.c',
  'ps-codec.c',
  'ps-error.c',
  'ps-host-path.c',
  'ps-id-map.c',
  'ps-key-table.c',
  'ps-output-file.c',
  'ps-parallel.c',
  'ps-paths.c',
  'ps-sort.c',
  'ps-symbol-name.c',
  'ps-text.c',
)

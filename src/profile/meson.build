uses = [catalog_dep, unwind_dep, declare_dependency(include_directories: include_directories('../load/pack'))]
sources += files(
  'ps-derive.c',
  'ps-origin.c',
  'ps-profile.c',
  'ps-stack-table.c',
)

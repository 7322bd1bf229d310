sources += files(
  'ps-debuginfod.c',
  'ps-finder.c',
  'ps-search-code.c',
  'ps-search-debug.c',
  'ps-search.c',
  'ps-source-file.c',
  'ps-symbol-options.c',
)

sources += files(
  'ps-diff-flame.c',
  'ps-flame-colors.c',
  'ps-flame.c',
)

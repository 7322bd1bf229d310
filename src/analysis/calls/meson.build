sources += files(
  'ps-breakdown.c',
  'ps-groups.c',
  'ps-sums.c',
  'ps-tree.c',
)

sources += files(
  'ps-delta.c',
  'ps-diff-match.c',
  'ps-diff-notes.c',
  'ps-diff-select.c',
  'ps-diff-tree.c',
  'ps-diff.c',
)

sources += files(
  'ps-annotation-writer.c',
  'ps-branch-text.c',
  'ps-diff-format.c',
  'ps-diff-json.c',
  'ps-diff-text.c',
  'ps-memory-output.c',
  'ps-report-ratios.c',
  'ps-report.c',
  'ps-summary.c',
  'ps-tree-output.c',
)

uses = [load_dep, analysis_dep, record_dep, output_dep]
sources += files(
  'ps-comparison.c',
  'ps-event-catalog.c',
  'ps-query.c',
  'ps-row-list.c',
  'ps-sample-list.c',
  'ps-session.c',
  'ps-sum-list.c',
  'ps-tree-list.c',
  'ps-worker.c',
)

uses = [base_dep, json_dep]
sources += files(
  'ps-catalog-fields.c',
  'ps-catalog-file.c',
  'ps-catalog-load.c',
  'ps-catalog-local.c',
  'ps-catalog-search.c',
  'ps-catalog-text.c',
  'ps-catalog.c',
  'ps-cpu-id.c',
  'ps-event-facts.c',
  'ps-event-use.c',
  'ps-expr.c',
  'ps-mapfile.c',
  'ps-metric.c',
  'ps-perf-list.c',
  'ps-perfmon.c',
  'ps-terms.c',
)

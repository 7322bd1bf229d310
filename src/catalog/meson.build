catalog_sources = files(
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

catalog_deps = [symbols_dep, json_dep]
catalog_dep = declare_dependency(
  link_with: static_library('ps-catalog', catalog_sources, dependencies: catalog_deps),
  include_directories: include_directories('.'),
  dependencies: catalog_deps,
)

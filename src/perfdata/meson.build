perfdata_sources = files(
  'ps-arch.c',
  'ps-attr-name.c',
  'ps-attr.c',
  'ps-chunk-reader.c',
  'ps-data-source.c',
  'ps-file-codec.c',
  'ps-file.c',
  'ps-foreign.c',
  'ps-header.c',
  'ps-index.c',
  'ps-inflater.c',
  'ps-input.c',
  'ps-part.c',
  'ps-perf-abi.c',
  'ps-resync.c',
  'ps-sample.c',
  'ps-scout.c',
  'ps-sections.c',
  'ps-side-band.c',
  'ps-tracing-data.c',
  'ps-walk-compressed.c',
  'ps-walk.c',
)

perfdata_deps = [base_dep, zstd_dep, traceevent_dep]
perfdata_dep = declare_dependency(
  link_with: static_library('ps-perfdata', perfdata_sources, dependencies: perfdata_deps),
  include_directories: include_directories('.'),
  dependencies: perfdata_deps,
)

model_sources = files(
  'ps-comparison.c',
  'ps-event-catalog.c',
  'ps-query.c',
  'ps-record-host.c',
  'ps-record-plan.c',
  'ps-record-problem.c',
  'ps-recorder.c',
  'ps-row-list.c',
  'ps-sample-list.c',
  'ps-session.c',
  'ps-sum-list.c',
  'ps-transcript.c',
  'ps-tree-list.c',
  'ps-worker.c',
)

model_deps = [profile_dep]
model_dep = declare_dependency(
  link_with: static_library('ps-model', model_sources, dependencies: model_deps),
  include_directories: include_directories('.'),
  dependencies: model_deps,
)

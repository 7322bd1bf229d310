uses = [profile_dep]
sources += files(
  'ps-outline.c',
  'ps-query-options.c',
  'ps-query-spec.c',
  'ps-rewrite.c',
  'ps-selection-rows.c',
  'ps-selection.c',
)

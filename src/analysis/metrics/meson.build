sources += files(
  'ps-event-names.c',
  'ps-ratio-sums.c',
  'ps-ratios.c',
)

sources += files(
  'ps-timeline-bins.c',
  'ps-timeline.c',
)

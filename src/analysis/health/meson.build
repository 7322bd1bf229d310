sources += files(
  'ps-health-survey.c',
  'ps-health.c',
)

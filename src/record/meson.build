uses = [base_dep]
sources += files(
  'ps-record-host.c',
  'ps-record-plan.c',
  'ps-record-problem.c',
  'ps-recorder.c',
  'ps-transcript.c',
)

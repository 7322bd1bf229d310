sources += files(
  'ps-fields.c',
  'ps-payload.c',
  'ps-trace-format.c',
  'ps-trace-printer.c',
)

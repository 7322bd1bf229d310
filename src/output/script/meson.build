sources += files(
  'ps-dump-fields.c',
  'ps-dump-sample.c',
  'ps-dump.c',
  'ps-record-details.c',
  'ps-sample-details.c',
  'ps-script-json.c',
  'ps-script-text.c',
  'ps-script.c',
)

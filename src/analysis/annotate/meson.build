sources += files(
  'ps-annotation-code.c',
  'ps-annotation-notes.c',
  'ps-annotation.c',
  'ps-calls.c',
)

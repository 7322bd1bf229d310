sources += files(
  'ps-code-map.c',
  'ps-jit.c',
  'ps-jitdump.c',
  'ps-perf-map.c',
)

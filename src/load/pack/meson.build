sources += files(
  'ps-pack-read.c',
  'ps-pack-tables.c',
  'ps-pack-write.c',
)

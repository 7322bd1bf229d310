sources += files(
  'ps-debug-frame.c',
  'ps-die-walk.c',
  'ps-dwarf-image.c',
  'ps-dwarf-layout.c',
  'ps-inlines.c',
  'ps-line-table.c',
  'ps-split-unit.c',
  'ps-subprograms.c',
  'ps-type-file.c',
  'ps-type-layout.c',
  'ps-unit.c',
)

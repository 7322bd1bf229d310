sources += files(
  'ps-export-csv.c',
  'ps-export-png.c',
  'ps-export-pprof.c',
  'ps-export-speedscope.c',
  'ps-export-svg.c',
  'ps-export.c',
  'ps-folded.c',
  'ps-picture.c',
)
sources += gnome.compile_resources('ps-export-resources', 'export.gresource.xml', c_name: 'ps_export')

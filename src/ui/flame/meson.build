ui_features += 'flame'
ui_sources += files(
  'ps-flame-page.c',
  'ps-flame-view.c',
  'ps-flame-view-draw.c',
  'ps-flame-view-input.c',
  'ps-legend.c',
)
ui_sources += gnome.compile_resources('flame-resources', 'flame.gresource.xml', c_name: 'ps_flame')

ui_features += 'compare'
ui_sources += files(
  'ps-compare-feature.c',
  'ps-compare-flame.c',
  'ps-compare-page.c',
  'ps-compare-rows.c',
  'ps-compare-sides.c',
  'ps-compare-table.c',
)
ui_sources += gnome.compile_resources('compare-resources', 'compare.gresource.xml', c_name: 'ps_compare')

ui_features += 'samples'
ui_sources += files(
  'ps-hex-panel.c',
  'ps-hex-view.c',
  'ps-inspector.c',
  'ps-line-row.c',
  'ps-part-view.c',
  'ps-payload-cache.c',
  'ps-sample-columns.c',
  'ps-samples-feature.c',
  'ps-samples-page.c',
  'ps-type-chooser.c',
)
ui_sources += gnome.compile_resources('samples-resources', 'samples.gresource.xml', c_name: 'ps_samples')

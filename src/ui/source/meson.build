ui_features += 'source'
ui_sources += files(
  'ps-assembly-text.c',
  'ps-code-view.c',
  'ps-cost-gutter.c',
  'ps-hot-lines.c',
  'ps-source-page.c',
  'ps-source-page-links.c',
)
ui_sources += gnome.compile_resources('source-resources', 'source.gresource.xml', c_name: 'ps_source')

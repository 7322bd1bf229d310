ui_features += 'share'
ui_sources += files(
  'ps-export-dialog.c',
  'ps-export-request.c',
  'ps-file-job.c',
  'ps-share-feature.c',
  'ps-table-export.c',
)
ui_sources += gnome.compile_resources('share-resources', 'share.gresource.xml', c_name: 'ps_share')

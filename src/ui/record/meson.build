ui_features += 'record'
ui_sources += files(
  'ps-process-picker.c',
  'ps-record-dialog.c',
  'ps-record-feature.c',
  'ps-record-form.c',
  'ps-record-notice.c',
)
ui_sources += gnome.compile_resources('record-resources', 'record.gresource.xml', c_name: 'ps_record')

ui_features += 'record'
ui_sources += gnome.compile_resources('record-resources', 'record.gresource.xml', c_name: 'ps_record')

ui_features += 'source'
ui_sources += gnome.compile_resources('source-resources', 'source.gresource.xml', c_name: 'ps_source')

ui_features += 'waiting'
ui_sources += gnome.compile_resources('waiting-resources', 'waiting.gresource.xml', c_name: 'ps_waiting')

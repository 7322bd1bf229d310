ui_features += 'spans'
ui_sources += gnome.compile_resources('spans-resources', 'spans.gresource.xml', c_name: 'ps_spans')

ui_features += 'flame'
ui_sources += gnome.compile_resources('flame-resources', 'flame.gresource.xml', c_name: 'ps_flame')

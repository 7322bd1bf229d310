ui_features += 'compare'
ui_sources += gnome.compile_resources('compare-resources', 'compare.gresource.xml', c_name: 'ps_compare')

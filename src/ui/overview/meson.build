ui_features += 'overview'
ui_sources += gnome.compile_resources('overview-resources', 'overview.gresource.xml', c_name: 'ps_overview')

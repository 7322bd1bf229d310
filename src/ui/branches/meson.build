ui_features += 'branches'
ui_sources += gnome.compile_resources('branches-resources', 'branches.gresource.xml', c_name: 'ps_branches')

ui_features += 'processes'
ui_sources += gnome.compile_resources('processes-resources', 'processes.gresource.xml', c_name: 'ps_processes')

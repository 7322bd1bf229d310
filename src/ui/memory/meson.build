ui_features += 'memory'
ui_sources += gnome.compile_resources('memory-resources', 'memory.gresource.xml', c_name: 'ps_memory')

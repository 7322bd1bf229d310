ui_features += 'events'
ui_sources += gnome.compile_resources('events-resources', 'events.gresource.xml', c_name: 'ps_events')

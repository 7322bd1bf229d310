ui_features += 'timeline'
ui_sources += gnome.compile_resources('timeline-resources', 'timeline.gresource.xml', c_name: 'ps_timeline')

ui_features += 'heat-map'
ui_sources += gnome.compile_resources('heat-map-resources', 'heat-map.gresource.xml', c_name: 'ps_heat_map')

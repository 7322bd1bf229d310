ui_features += 'call-graph'
ui_sources += gnome.compile_resources('call-graph-resources', 'call-graph.gresource.xml', c_name: 'ps_call_graph')

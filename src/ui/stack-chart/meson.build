ui_features += 'stack-chart'
ui_sources += gnome.compile_resources('stack-chart-resources', 'stack-chart.gresource.xml', c_name: 'ps_stack_chart')

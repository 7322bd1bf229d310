ui_features += 'overview'
ui_sources += files('ps-health-view.c', 'ps-overview-page.c', 'ps-top-list.c')
ui_sources += gnome.compile_resources('overview-resources', 'overview.gresource.xml', c_name: 'ps_overview')

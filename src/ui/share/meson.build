ui_features += 'share'
ui_sources += gnome.compile_resources('share-resources', 'share.gresource.xml', c_name: 'ps_share')

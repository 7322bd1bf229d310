ui_features += 'samples'
ui_sources += gnome.compile_resources('samples-resources', 'samples.gresource.xml', c_name: 'ps_samples')

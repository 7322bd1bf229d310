ui_sources += gnome.compile_resources('app-resources', 'app.gresource.xml',
  c_name: 'ps_app', source_dir: ['.', '../../../data'])

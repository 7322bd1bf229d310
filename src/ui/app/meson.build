ui_sources += files(
  'ps-application.c',
  'ps-dialogs.c',
  'ps-filter-bar.c',
  'ps-function-menu.c',
  'ps-preferences.c',
  'ps-query-actions.c',
  'ps-settings.c',
  'ps-toast.c',
  'ps-welcome.c',
  'ps-window-actions.c',
  'ps-window-pages.c',
  'ps-window.c',
)
ui_sources += gnome.compile_resources('app-resources', 'app.gresource.xml',
  c_name: 'ps_app', source_dir: ['.', '../../../data'])

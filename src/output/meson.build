# See export/ps-canvas.h.
module_dir = get_option('prefix') / get_option('libdir') / meson.project_name()
canvas_module = shared_module('ps-canvas', 'export/ps-canvas-module.c',
  dependencies: [dependency('pangocairo'), math_dep, analysis_dep.partial_dependency(compile_args: true, includes: true)],
  include_directories: 'flame',
  name_prefix: '',
  install: true,
  install_dir: module_dir,
)
configure_file(output: 'ps-module-dir.h', configuration: {'PS_MODULE_DIR': '"@0@"'.format(module_dir)})

uses = [analysis_dep, dl_dep]
sources = files(run_command(list_sources, '.', '-not', '-name', '*-module.c', check: true).stdout().split())
sources += gnome.compile_resources('ps-export-resources', 'export/export.gresource.xml', source_dir: 'export', c_name: 'ps_export')

# See export/ps-canvas.h.
canvas_module = shared_module('ps-canvas', 'export/ps-canvas-module.c',
  dependencies: [dependency('pangocairo'), math_dep, analysis_dep.partial_dependency(compile_args: true, includes: true)],
  include_directories: 'flame',
  name_prefix: '',
  install: true,
  install_dir: pkglibdir,
)

uses = [analysis_dep]
sources = files(run_command(list_sources, '.', '-not', '-name', '*-module.c', check: true).stdout().split())
sources += gnome.compile_resources('ps-export-resources', 'export/export.gresource.xml', source_dir: 'export', c_name: 'ps_export')

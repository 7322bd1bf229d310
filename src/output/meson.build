output_sources = run_command('find', '.', '-name', '*.c', check: true).stdout().split()
output_sources += gnome.compile_resources('ps-export-resources', 'export.gresource.xml', c_name: 'ps_export')

output_deps = [model_dep, dl_dep]
output_dep = declare_dependency(
  link_with: static_library('ps-output', output_sources, dependencies: [output_deps, pangocairo_dep]),
  include_directories: include_directories('.'),
  dependencies: output_deps,
)

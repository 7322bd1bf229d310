schema = files('../../data/schema' / app_id + '.gschema.xml')
install_data(schema, install_dir: get_option('datadir') / 'glib-2.0/schemas')
compiled_schema = custom_target('schema',
  input: schema,
  output: 'gschemas.compiled',
  command: [find_program('glib-compile-schemas'), '--strict', '--targetdir=@OUTDIR@',
            meson.project_source_root() / 'data/schema'],
)

ui_deps = [model_dep, gtk_dep, adwaita_dep, sourceview_dep, math_dep]
pch = get_option('pch') ? '../../build-aux/pch/window.h' : []

# Shared widgets see no other folder of the window.
widgets_dep = declare_dependency(
  link_with: static_library('ps-widgets', run_command(list_sources, 'widgets', check: true).stdout().split(),
                            dependencies: ui_deps, c_pch: pch),
  include_directories: include_directories('widgets'),
  dependencies: ui_deps,
)
ui_deps = [widgets_dep]

ui_sources = run_command(list_sources, '.', '-not', '-name', 'main.c', '-not', '-path', './widgets/*',
                         check: true).stdout().split()
ui_features = []
ui_folders = ['.']

# Features are started in this order, which is that of their menu items and sections. See
# app/ps-feature.h.
foreach folder : ['app', 'overview', 'call-graph', 'functions', 'flame', 'timeline', 'stack-chart', 'heat-map',
                  'source', 'samples', 'branches', 'waiting', 'processes', 'spans', 'memory', 'record', 'compare',
                  'share', 'events', 'help']
  ui_folders += folder
  subdir(folder)
endforeach

feature_list = []
foreach name : ui_features
  feature_list += 'X(@0@)'.format(name.underscorify())
endforeach
configure_file(output: 'ps-features.h', configuration: {'PS_FEATURES(X)': ' '.join(feature_list)})

# Nothing refers to the resources, so the library is linked whole.
ui_includes = include_directories(ui_folders)
ui_dep = declare_dependency(
  link_whole: static_library('ps-ui', ui_sources, dependencies: ui_deps, include_directories: ui_includes, c_pch: pch),
  include_directories: ui_includes,
  dependencies: ui_deps,
)

perfscope = executable('perfscope', 'main.c',
  dependencies: ui_dep,
  link_depends: [compiled_schema, example_files],
  install: true,
)

# Sources are found by name, as tests are. build-aux/build configures again when the names change.
list_sources = ['sh', '-c', 'find "$@" -name "*.c" | LC_ALL=C sort', 'list']

# Each layer is a static library, LAYER_dep. Its meson.build names what it `uses`, which can only be
# layers before it here.
foreach layer : ['base', 'perfdata', 'catalog', 'symbols', 'unwind', 'record', 'profile', 'load', 'query',
                 'analysis', 'output', 'model']
  sources = run_command(list_sources, layer, check: true).stdout().split()
  folders = [layer]
  foreach source : sources
    folders += fs.parent(source) in folders ? [] : fs.parent(source)
  endforeach
  includes = include_directories(folders)
  subdir(layer)

  set_variable(layer + '_dep', declare_dependency(
    link_with: static_library('ps-' + layer, sources, dependencies: uses, include_directories: includes,
                              c_pch: get_option('pch') ? '../build-aux/pch/core.h' : []),
    include_directories: includes,
    dependencies: uses,
  ))
endforeach

subdir('cli')
subdir('ui')

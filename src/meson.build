# Each layer is a static library, LAYER_dep. Its meson.build names what it `uses`, which can only be
# layers before it here, its `folders`, and its `sources`.
foreach layer : ['base', 'perfdata', 'catalog', 'symbols', 'unwind', 'profile', 'load', 'query', 'analysis',
                 'record', 'output', 'model']
  folders = []
  sources = []
  subdir(layer)

  includes = [include_directories(layer)]
  foreach folder : folders
    subdir(layer / folder)
    includes += include_directories(layer / folder)
  endforeach

  set_variable(layer + '_dep', declare_dependency(
    link_with: static_library('ps-' + layer, sources, dependencies: uses, include_directories: includes),
    include_directories: includes,
    dependencies: uses,
  ))
endforeach

subdir('cli')
subdir('ui')

# See ps-fetch.h.
module_dir = get_option('prefix') / get_option('libdir') / meson.project_name()
fetch_module = shared_module('ps-fetch', 'ps-fetch-module.c',
  dependencies: soup_dep,
  name_prefix: '',
  install: true,
  install_dir: module_dir,
)
configure_file(output: 'ps-fetch-dir.h', configuration: {'PS_MODULE_DIR': '"@0@"'.format(module_dir)})

uses = [base_dep, json_dep, dl_dep]
sources = files(run_command(list_sources, '.', '-not', '-name', '*-module.c', check: true).stdout().split())

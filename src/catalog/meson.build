# See ps-fetch.h.
fetch_module = shared_module('ps-fetch', 'ps-fetch-module.c',
  dependencies: soup_dep,
  name_prefix: '',
  install: true,
  install_dir: pkglibdir,
)

uses = [base_dep, json_dep]
sources = files(run_command(list_sources, '.', '-not', '-name', '*-module.c', check: true).stdout().split())

symbols_sources = run_command('find', '.', '-name', '*.c', check: true).stdout().split()

symbols_deps = [perfdata_dep, elf_dep, dw_dep, debuginfod_dep, dl_dep, lzma_dep, deflate_dep, iberty_dep]
symbols_dep = declare_dependency(
  link_with: static_library('ps-symbols', symbols_sources, dependencies: symbols_deps),
  include_directories: include_directories('.'),
  dependencies: symbols_deps,
)

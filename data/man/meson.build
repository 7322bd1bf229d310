# The pages are filled in from the programs' --help, so a cross build without an emulator has none.
man_pages = []
if meson.can_run_host_binaries()
  foreach name, program : {'perfscope': perfscope, 'perfscope-cli': perfscope_cli}
    man_pages += custom_target(name + '.1',
      input: [name + '.1.in', '..' / app_id + '.metainfo.xml.in'],
      output: name + '.1',
      command: [find_program('make_page.py'), program, '@INPUT0@', meson.project_version(), '@INPUT1@'],
      env: {'ASAN_OPTIONS': 'detect_leaks=0'},
      capture: true,
      install: true,
      install_dir: get_option('mandir') / 'man1',
    )
  endforeach
endif

# Tells the programs that they run from a build folder; see src/base/ps-paths.c.
configure_file(output: 'perfscope-uninstalled', configuration: configuration_data())

subdir('example')

datadir = get_option('datadir')

desktop_files = []
foreach file : [
  ['desktop', '.desktop', '.desktop', 'applications'],
  ['xml', '.metainfo.xml', '.metainfo.xml', 'metainfo'],
  ['xml', '.mime.xml', '.xml', 'mime/packages'],
]
  desktop_files += i18n.merge_file(type: file[0], input: app_id + file[1] + '.in', output: app_id + file[2],
    po_dir: '../po', install: true, install_dir: datadir / file[3])
endforeach

install_subdir('icons', install_dir: datadir)

install_data('completion.bash', rename: 'perfscope-cli', install_dir: datadir / 'bash-completion/completions')
install_symlink('perfscope', pointing_to: 'perfscope-cli', install_dir: datadir / 'bash-completion/completions')

gnome.post_install(
  glib_compile_schemas: true,
  gtk_update_icon_cache: true,
  update_desktop_database: true,
  update_mime_database: true,
)

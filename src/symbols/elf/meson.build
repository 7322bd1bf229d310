sources += files(
  'ps-elf-file.c',
  'ps-elf-inflate.c',
  'ps-elf-relocate.c',
  'ps-elf-view.c',
  'ps-file-bytes.c',
  'ps-nameless.c',
  'ps-plt.c',
  'ps-symbol-table.c',
)

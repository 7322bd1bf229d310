sources += files(
  'ps-kallsyms.c',
  'ps-kernel-image.c',
  'ps-kernel-list.c',
  'ps-kernel-module.c',
  'ps-kernel.c',
)

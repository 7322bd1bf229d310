sources += files('ps-demangle.c')

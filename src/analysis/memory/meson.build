sources += files('ps-splits.c')

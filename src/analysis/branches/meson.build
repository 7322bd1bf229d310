sources += files('ps-branch-sums.c')

kernel_sources += files('dense.c')

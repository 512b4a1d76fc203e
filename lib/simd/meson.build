kernel_sources += files('blocks.c', 'dense.c')

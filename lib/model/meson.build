sources += files('model.c')
subdir('separable')
subdir('sampled')
subdir('network')

command_sources += files('examples.c', 'file.c', 'network.c', 'picture.c', 'predict.c')

command_sources += files('encoding.c', 'examples.c', 'file.c', 'network.c', 'picture.c',
                         'predict.c')

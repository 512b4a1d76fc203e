command_sources += files('classes.c', 'encoding.c', 'examples.c', 'file.c', 'network.c', 'picture.c',
                         'predict.c')

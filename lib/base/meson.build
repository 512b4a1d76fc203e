sources += files('error.c', 'linalg.c', 'memory.c')

sources += files('error.c', 'linalg.c', 'memory.c', 'pool.c', 'random.c')

sources += files('error.c', 'memory.c', 'pool.c', 'random.c', 'tiling.c', 'watch.c')

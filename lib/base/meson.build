sources += files('error.c', 'linalg.c', 'memory.c', 'ordering.c', 'pool.c', 'random.c', 'sparse.c')

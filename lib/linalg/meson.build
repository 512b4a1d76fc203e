sources += files('blas.c', 'fourier.c', 'inverse.c', 'ordering.c', 'sparse.c')

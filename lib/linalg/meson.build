sources += files('blas.c', 'fourier.c', 'inverse.c', 'ordering.c', 'sparse.c', 'spectral.c')
sources += files('blas_check.c', 'cholesky.c', 'eigen.c', 'openblas.c')
sources += files('nonnegative.c')
kernel_sources += files('product.c')

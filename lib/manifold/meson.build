sources += files('custom.c', 'flat.c', 'manifold.c', 'product.c', 'signed.c', 'sphere.c')

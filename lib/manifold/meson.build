sources += files('axes.c', 'custom.c', 'flat.c', 'manifold.c', 'neighbours.c', 'product.c',
                 'signed.c', 'sphere.c')

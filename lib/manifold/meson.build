sources += files('axes.c', 'custom.c', 'flat.c', 'frames.c', 'geometry.c', 'manifold.c',
                 'neighbours.c', 'product.c', 'sphere.c')

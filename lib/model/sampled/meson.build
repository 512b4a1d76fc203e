sources += files('axes.c', 'bins.c', 'family.c', 'fourier.c', 'lattice.c', 'mixture.c', 'sampled.c',
                 'scales.c', 'sinusoid.c', 'zonal.c')

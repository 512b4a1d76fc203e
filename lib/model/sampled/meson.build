sources += files('axes.c', 'bins.c', 'family.c', 'fourier.c', 'mixture.c', 'sampled.c',
                 'sinusoid.c', 'zonal.c')
sources += files('../../analysis/mixture/mixture.c', '../../analysis/mixture/posterior.c',
                 '../../analysis/mixture/sort.c', '../../analysis/mixture/start.c',
                 '../../analysis/mixture/join.c')
kernel_sources += files('../../simd/likelihoods.c', '../../simd/waves.c')
sources += files('lattice.c', 'scales.c')

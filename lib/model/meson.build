sources += files('amplitudes.c', 'damped/damped.c', 'damped/peaks.c', 'damped/sums.c')
sources += files('mixture/bins.c', 'mixture/family.c', 'mixture/mixture.c', 'mixture/scales.c',
                 'mixture/warp.c',
                 'model.c', 'network/network.c', 'sampled.c', 'separable/dirichlet.c',
                 'separable/fourier.c', 'separable/gaussian.c',
                 'separable/gridded.c', 'separable/interaction.c', 'separable/patch.c',
                 'separable/profile.c', 'separable/scan.c', 'separable/separable.c',
                 'sinusoid/lattice.c', 'sinusoid/peaks.c', 'sinusoid/sinusoid.c',
                 'sinusoid/transforms.c', 'windowed.c', 'zonal/zonal.c')
sources += files('blur/background.c', 'blur/bead.c', 'blur/model.c', 'blur/repair.c',
                 'blur/scan.c', 'blur/smooth.c', 'blur/spline.c', 'blur/table.c')
sources += files('blur/gaussian.c', 'blur/radial.c', 'blur/sampled.c')

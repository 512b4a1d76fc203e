sources += files('dirichlet.c', 'gaussian.c', 'interaction.c', 'profile.c', 'scan.c',
                 'separable.c')
kernel_sources += files('../../simd/window.c')

sources += files('dirichlet.c', 'gaussian.c', 'interaction.c', 'scan.c', 'separable.c')
kernel_sources += files('../../simd/window.c')

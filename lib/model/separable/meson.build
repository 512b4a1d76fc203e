sources += files('dirichlet.c', 'fourier.c', 'gaussian.c', 'global.c', 'gridded.c', 'interaction.c',
                 'patch.c', 'profile.c', 'scan.c', 'separable.c')

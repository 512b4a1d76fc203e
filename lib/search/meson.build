sources += files('decide.c', 'defects.c', 'descent.c', 'doubts.c', 'findings.c', 'gap.c', 'grid.c',
                 'limits.c', 'own.c', 'panel.c', 'physical.c', 'proof.c', 'starts.c', 'valleys.c')

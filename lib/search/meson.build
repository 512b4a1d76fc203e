sources += files('decide.c', 'defects.c', 'descent.c', 'doubts.c', 'findings.c', 'gap.c', 'grid.c',
                 'limits.c', 'own.c', 'panel.c', 'proof.c', 'starts.c', 'valleys.c')
sources += files('decide.c', 'doubts.c', 'findings.c', 'gap.c', 'grid.c', 'limits.c', 'panel.c',
                 'proof.c', 'valleys.c')

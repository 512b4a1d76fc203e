sources += files('descent.c', 'starts.c')
sources += files('decide.c', 'doubts.c', 'findings.c', 'gap.c', 'grid.c', 'limits.c', 'panel.c',
                 'proof.c', 'valleys.c')

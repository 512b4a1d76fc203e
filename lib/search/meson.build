sources += files('findings.c', 'gap.c', 'grid.c', 'panel.c', 'proof.c', 'valleys.c')

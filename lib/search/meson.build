sources += files('gap.c', 'grid.c', 'panel.c', 'proof.c', 'scan.c', 'valleys.c')

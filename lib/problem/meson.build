sources += files('cells.c', 'problem.c', 'terms.c')

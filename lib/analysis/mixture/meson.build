sources += files('join.c', 'mixture.c', 'posterior.c', 'sort.c', 'start.c')

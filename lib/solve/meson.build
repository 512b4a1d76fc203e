sources += files('automatic.c', 'round.c', 'start.c')

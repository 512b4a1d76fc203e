sources += files('automatic.c', 'first_order.c', 'round.c', 'start.c')

sources += files('adaptive.c', 'automatic.c', 'first_order.c', 'frank_wolfe.c', 'round.c', 'start.c',
                 'tiles.c')

sources += files('access.c', 'adaptive.c', 'automatic.c', 'first_order.c', 'frank_wolfe.c',
                 'ranks.c', 'round.c', 'solver.c', 'start.c', 'tiles.c')

sources += files('access.c', 'automatic.c', 'continuation.c', 'explain.c',
                 'first_order.c', 'particles.c', 'path.c', 'round.c',
                 'settings.c', 'solver.c', 'start.c', 'steps.c', 'tiles.c', 'tune.c')

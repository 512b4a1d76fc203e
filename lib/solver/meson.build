sources += files('access.c', 'automatic.c', 'constraints.c', 'continuation.c', 'explain.c',
                 'first_order.c', 'infeasible.c', 'misfit.c', 'multipliers.c', 'particles.c',
                 'path.c', 'round.c', 'scaling.c', 'tighten.c',
                 'settings.c', 'solver.c', 'start.c', 'steps.c', 'tiles.c', 'tune.c')

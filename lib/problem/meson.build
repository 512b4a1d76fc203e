sources += files('access.c', 'calls.c', 'cells.c', 'coupling.c', 'interaction.c', 'local.c',
                 'measure.c', 'neighbours.c', 'operator.c', 'problem.c', 'resolution.c', 'solver.c',
                 'terms.c')

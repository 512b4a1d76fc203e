sources += files('access.c', 'calls.c', 'cells.c', 'coupling.c', 'exchange.c', 'interaction.c',
                 'local.c', 'measure.c', 'neighbours.c', 'operator.c', 'problem.c', 'ranks.c',
                 'resolution.c', 'shard.c', 'solver.c', 'terms.c')

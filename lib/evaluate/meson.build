sources += files('calls.c', 'coupling.c', 'exchange.c', 'interaction.c', 'local.c', 'measure.c',
                 'operator.c', 'ranks.c', 'resolution.c')

sources += files('batch.c', 'calls.c', 'coupling.c', 'exchange.c', 'interaction.c', 'local.c',
                 'measure.c', 'operator.c', 'ranks.c', 'resolution.c', 'scan.c', 'span.c',
                 'terms.c', 'total.c', 'workspace.c')

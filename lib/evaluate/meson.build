sources += files('amplitude_blocks.c', 'amplitudes.c',
                 'batch.c', 'calls.c', 'coupling.c', 'elimination.c', 'exchange.c', 'gram.c', 'interaction.c',
                 'kept.c', 'local.c', 'measure.c', 'noise.c', 'operator.c', 'overlaps.c',
                 'probes.c', 'ranks.c', 'reach.c', 'resolution.c', 'rows.c', 'scan.c', 'span.c',
                 'stacked.c',
                 'table.c', 'table_axes.c', 'table_cross.c', 'table_factors.c', 'table_rows.c',
                 'terms.c', 'total.c', 'workspace.c')

sources += files('answer.c', 'background.c', 'estimate.c', 'field.c', 'footprint.c', 'lambda.c',
                 'linear.c', 'noise.c', 'pairs.c', 'pixels.c', 'refit.c', 'terms.c')
sources += files('shared.c', 'shared_atoms.c', 'shared_family.c', 'shared_fit.c')

sources += files('answer.c', 'background.c', 'builders.c', 'estimate.c', 'field.c', 'lambda.c',
                 'linear.c', 'noise.c', 'pairs.c', 'pixels.c', 'refit.c')

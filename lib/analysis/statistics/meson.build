sources += files('answer.c', 'builders.c', 'estimate.c', 'field.c', 'inverse.c', 'lambda.c',
                 'linear.c', 'noise.c', 'pairs.c', 'pixels.c', 'refit.c')

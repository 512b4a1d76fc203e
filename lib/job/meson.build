sources += files('function/function.c', 'mixture/join.c', 'mixture/mixture.c',
                 'mixture/posterior.c', 'mixture/sort.c', 'mixture/start.c', 'network/learner.c',
                 'network/predictor.c', 'network/validation.c', 'spectrum/band.c',
                 'spectrum/lines.c', 'spectrum/spectrum.c', 'spectrum/trend.c')

sources += files('correlated.c', 'covariance.c', 'log_likelihood.c', 'logistic.c', 'loss.c',
                 'part.c', 'poisson.c', 'squared.c', 'weighted.c')

sources += files('augmented.c', 'correlated.c', 'covariance.c', 'linear.c', 'log_likelihood.c',
                 'logistic.c', 'loss.c', 'part.c', 'poisson.c', 'softmax.c', 'squared.c',
                 'weighted.c')

sources += files('birth.c', 'clusters.c', 'conic.c', 'flow.c', 'focus.c', 'layout.c', 'merge.c',
                 'newton.c', 'population.c', 'quadratic.c', 'quasi_newton.c', 'scaled.c',
                 'stochastic.c', 'suggest.c')

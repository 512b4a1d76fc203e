sources += files('birth.c', 'clusters.c', 'conic.c', 'flow.c', 'focus.c', 'frank_wolfe.c',
                 'merge.c', 'newton.c', 'particles.c', 'polish.c', 'quadratic.c', 'quasi_newton.c',
                 'scaled.c', 'suggest.c', 'system.c')

sources += files('birth.c', 'clusters.c', 'conic.c', 'flow.c', 'focus.c', 'frank_wolfe.c',
                 'masses.c', 'merge.c', 'newton.c', 'particles.c', 'polish.c', 'preconditioner.c', 'quadratic.c', 'quasi_newton.c',
                 'scaled.c', 'suggest.c', 'system.c')

sources += files('birth.c', 'conic.c', 'flow.c', 'layout.c', 'merge.c', 'newton.c', 'quadratic.c',
                 'scaled.c', 'suggest.c')

sources += files('birth.c', 'conic.c', 'flow.c', 'merge.c', 'newton.c', 'quadratic.c', 'scaled.c')

sources += files('degeneracy.c', 'distance.c', 'expansion.c', 'metric.c', 'transport.c')

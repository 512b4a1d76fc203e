sources += files('check.c', 'check_loss.c', 'check_manifold.c', 'check_model.c', 'check_options.c',
                 'degeneracy.c', 'distance.c', 'expansion.c', 'metric.c', 'transport.c')

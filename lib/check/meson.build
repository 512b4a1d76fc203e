sources += files('check.c', 'loss.c', 'manifold.c', 'model.c', 'options.c', 'seams.c')

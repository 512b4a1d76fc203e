sources += files('learner.c', 'predictor.c', 'validation.c')

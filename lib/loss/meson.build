sources += files('loss.c', 'squared.c', 'weighted.c')

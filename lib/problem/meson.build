sources += files('terms.c')

sources += files('band.c', 'lines.c', 'spectrum.c', 'trend.c')

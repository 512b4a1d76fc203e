programs += {'spectrum/series': files('series.c')}

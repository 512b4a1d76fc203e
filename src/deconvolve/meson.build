command_sources += files('batch.c', 'camera.c', 'columns.c', 'deconvolve.c', 'evidence.c', 'frames.c',
                         'grid.c', 'movie.c', 'picture.c', 'planes.c', 'samples.c', 'summary.c',
                         'tiff.c')

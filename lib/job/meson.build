sources += files('job.c', 'settings.c', 'function/function.c', 'image/job.c',
                 'mixture/job.c', 'mixture/join.c', 'mixture/mixture.c', 'mixture/posterior.c',
                 'mixture/sort.c', 'mixture/start.c', 'network/job.c', 'network/learner.c',
                 'network/predictor.c', 'network/validation.c', 'spectrum/band.c',
                 'spectrum/estimate.c', 'spectrum/job.c', 'spectrum/lines.c', 'spectrum/periodogram.c',
                 'spectrum/spectrum.c', 'spectrum/trend.c')
sources += files('image/camera.c', 'image/learning.c', 'image/minimiser.c', 'image/sources.c')
sources += files('network/targets.c')

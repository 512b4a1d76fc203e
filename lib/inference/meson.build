sources += files('answer.c', 'background.c', 'estimate.c', 'field.c', 'footprint.c', 'lambda.c',
                 'linear.c', 'noise.c', 'pairs.c', 'pixels.c', 'refit.c', 'terms.c')
sources += files('blanks.c', 'texture.c',
                 'frame/background.c', 'frame/bars.c', 'frame/blend.c', 'frame/cells.c',
                 'frame/crowd.c', 'frame/evidence.c', 'frame/filters.c', 'frame/frame.c',
                 'frame/impostors.c', 'frame/learn.c', 'frame/moves.c', 'frame/peaks.c',
                 'frame/robust.c', 'frame/rows.c', 'frame/search.c', 'frame/shape.c',
                 'frame/shot_noise.c', 'frame/surface.c', 'frame/variances.c', 'frame/wings.c',
                 'frame/witnesses.c')
sources += files('shared.c', 'shared_atoms.c', 'shared_family.c', 'shared_fit.c')

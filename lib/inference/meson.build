sources += files('answer.c', 'background.c', 'blanks.c', 'colour.c', 'colour_search.c',
                 'estimate.c', 'field.c',
                 'footprint.c', 'hump.c', 'lambda.c', 'linear.c', 'noise.c', 'pairs.c', 'pixels.c',
                 'refit.c', 'shared.c', 'shared_atoms.c', 'shared_family.c', 'shared_fit.c',
                 'stepwise.c', 'terms.c', 'texture.c')
foreach name : ['background', 'bars', 'blend', 'cells', 'crowd', 'evidence', 'filters', 'frame',
                'impostors', 'learn', 'moves', 'peaks', 'robust', 'rows', 'search', 'shape',
                'shot_noise', 'surface', 'variances', 'wings', 'witnesses']
  sources += files('frame' / name + '.c')
endforeach
foreach name : ['births', 'blends', 'conclusion', 'deaths', 'least_squares', 'levels', 'peaks',
                'recolour', 'rivals', 'rounds', 'selection', 'shed', 'spread', 'thresholds', 'wander']
  sources += files('selection' / name + '.c')
endforeach

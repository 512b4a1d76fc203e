sources += files('answer.c', 'background.c', 'colour.c', 'estimate.c', 'field.c', 'footprint.c',
                 'hump.c', 'lambda.c', 'linear.c', 'noise.c', 'pairs.c', 'pixels.c', 'refit.c',
                 'terms.c')
foreach name : ['births', 'blends', 'conclusion', 'deaths', 'least_squares', 'peaks', 'recolour',
                'rivals', 'rounds', 'selection', 'shed', 'wander']
  sources += files('selection' / name + '.c')
endforeach

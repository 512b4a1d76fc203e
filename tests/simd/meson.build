foreach name : ['activation', 'bernstein', 'dense', 'elementary', 'filter', 'pixels', 'rows',
                'sampled', 'separable', 'softmax']
  programs += {'simd/' + name: files(name + '.c')}
endforeach

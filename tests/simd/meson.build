foreach name : ['activation', 'bernstein', 'dense', 'elementary', 'filter', 'pixels', 'rows',
                'sampled', 'separable']
  programs += {'simd/' + name: files(name + '.c')}
endforeach

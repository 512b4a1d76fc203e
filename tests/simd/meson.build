foreach name : ['activation', 'bernstein', 'dense', 'elementary', 'filter', 'rows', 'sampled',
                'separable']
  programs += {'simd/' + name: files(name + '.c')}
endforeach

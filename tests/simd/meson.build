foreach name : ['bernstein', 'dense', 'elementary', 'sampled', 'separable']
  programs += {'simd/' + name: files(name + '.c')}
endforeach

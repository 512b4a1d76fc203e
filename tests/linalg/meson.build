foreach name : ['blas', 'fourier', 'inverse', 'sparse']
  programs += {'linalg/' + name: files(name + '.c')}
endforeach

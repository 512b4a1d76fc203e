foreach name : ['blas', 'sparse']
  programs += {'linalg/' + name: files(name + '.c')}
endforeach

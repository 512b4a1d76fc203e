foreach name : ['conformance', 'covariance', 'values']
  programs += {'loss/' + name: files(name + '.c')}
endforeach

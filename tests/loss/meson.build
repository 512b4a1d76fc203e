foreach name : ['conformance', 'values']
  programs += {'loss/' + name: files(name + '.c')}
endforeach

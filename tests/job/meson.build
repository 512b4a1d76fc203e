foreach name : ['function', 'mixture', 'network', 'spectrum']
  programs += {'job/' + name: files(name + '.c')}
endforeach

foreach name : ['function', 'job', 'mixture', 'network', 'spectrum']
  programs += {'job/' + name: files(name + '.c')}
endforeach

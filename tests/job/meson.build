foreach name : ['classes', 'function', 'image', 'job', 'mixture', 'network', 'spectrum']
  programs += {'job/' + name: files(name + '.c')}
endforeach

foreach name : ['automatic', 'batches', 'closed_forms', 'continuation', 'control', 'design',
                'interface', 'narrow', 'noise', 'soak', 'stationary', 'stop', 'table', 'tiles']
  programs += {'solver/' + name: files(name + '.c')}
endforeach
programs += {'solver/factors': files('factors.c')}

foreach name : ['automatic', 'batches', 'closed_forms', 'continuation', 'control', 'design',
                'interface', 'noise', 'soak', 'stationary', 'stop', 'tiles']
  programs += {'solver/' + name: files(name + '.c')}
endforeach
programs += {'solver/factors': files('factors.c')}

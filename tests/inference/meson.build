foreach name : ['automatic', 'forms', 'pixels', 'refit', 'terms']
  programs += {'statistics/' + name: files(name + '.c') + files('scene.c')}
endforeach
programs += {'statistics/shared': files('shared.c')}

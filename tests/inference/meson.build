foreach name : ['automatic', 'colour', 'forms', 'pixels', 'refit', 'terms']
  programs += {'statistics/' + name: files(name + '.c') + files('scene.c')}
endforeach
programs += {'statistics/shared': files('shared.c')}

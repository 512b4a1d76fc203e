foreach name : ['terms', 'refit', 'automatic', 'pixels']
  programs += {'statistics/' + name: files(name + '.c', 'scene.c')}
endforeach

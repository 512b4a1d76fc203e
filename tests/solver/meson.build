foreach name : ['automatic', 'closed_forms', 'continuation', 'interface', 'soak', 'tiles']
  programs += {'solver/' + name: files(name + '.c')}
endforeach

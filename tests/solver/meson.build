foreach name : ['automatic', 'closed_forms', 'interface', 'soak', 'tiles']
  programs += {'solver/' + name: files(name + '.c')}
endforeach

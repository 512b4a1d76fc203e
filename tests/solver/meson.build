foreach name : ['automatic', 'closed_forms', 'interface', 'soak', 'sparse', 'tiles']
  programs += {'solver/' + name: files(name + '.c')}
endforeach

foreach name : ['automatic', 'closed_forms', 'interface', 'soak', 'sparse']
  programs += {'solver/' + name: files(name + '.c')}
endforeach

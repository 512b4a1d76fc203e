foreach name : ['interface', 'mass', 'moments', 'recovery', 'soak']
  programs += {'constraints/' + name: files(name + '.c')}
endforeach

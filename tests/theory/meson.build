foreach name : ['distance', 'optimum']
  programs += {'theory/' + name: files(name + '.c')}
endforeach

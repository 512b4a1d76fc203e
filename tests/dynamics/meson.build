foreach name : ['regimes', 'suggest']
  programs += {'dynamics/' + name: files(name + '.c', 'problems.c')}
endforeach

foreach name : ['model', 'parts']
  programs += {'check/' + name: files(name + '.c')}
endforeach

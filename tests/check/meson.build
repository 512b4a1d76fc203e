foreach name : ['model', 'parts', 'seams', 'single']
  programs += {'check/' + name: files(name + '.c')}
endforeach

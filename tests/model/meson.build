foreach name : ['network', 'profile', 'sampled', 'separable']
  programs += {'model/' + name: files(name + '.c') + files('conformance.c')}
endforeach
foreach name : ['fibres', 'scales', 'spectra']
  programs += {'model/' + name: files(name + '.c')}
endforeach

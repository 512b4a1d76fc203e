foreach name : ['damped/damped', 'mixture/mixture', 'network/network', 'separable/profile', 'separable/separable',
                'sinusoid/sinusoid', 'zonal/zonal']
  programs += {'model/' + name: files(name + '.c', 'conformance.c')}
endforeach
foreach name : ['mixture/scales', 'sinusoid/spectra', 'windowed', 'zonal/fibres']
  programs += {'model/' + name: files(name + '.c')}
endforeach
programs += {'model/blur/table': files('blur/table.c'), 'model/blur/bead': files('blur/bead.c'),
             'model/blur/drawn': files('blur/drawn.c'),
             'model/blur/model': files('blur/model.c', 'conformance.c')}

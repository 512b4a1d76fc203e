foreach name : ['damped/damped', 'mixture/mixture', 'network/network', 'separable/profile', 'separable/separable',
                'sinusoid/sinusoid', 'zonal/zonal']
  programs += {'model/' + name: files(name + '.c', 'conformance.c')}
endforeach
foreach name : ['mixture/scales', 'sinusoid/spectra', 'windowed', 'zonal/fibres']
  programs += {'model/' + name: files(name + '.c')}
endforeach

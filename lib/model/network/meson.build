sources += files('network.c', '../../step/quasi_newton.c')
foreach name : ['function', 'learner', 'predictor', 'validation']
  sources += files('../../analysis/network' / name + '.c')
endforeach
kernel_sources += files('../../simd/activation.c')

sources += files('network.c', '../../analysis/network/function.c', '../../step/quasi_newton.c')
kernel_sources += files('../../simd/activation.c')

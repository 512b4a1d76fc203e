sources += files('network.c', '../../analysis/network/function.c')
kernel_sources += files('../../simd/activation.c')

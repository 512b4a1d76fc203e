programs += {'simd/dense': files('dense.c'), 'simd/separable': files('separable.c')}

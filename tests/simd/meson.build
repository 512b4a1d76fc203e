programs += {'simd/dense': files('dense.c'), 'simd/separable': files('separable.c')}
programs += {'simd/bernstein': files('bernstein.c')}

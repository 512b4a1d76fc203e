kernel_sources += files('activation.c', 'bernstein.c', 'blocks.c', 'dense.c', 'elementary.c', 'likelihoods.c', 'pixels.c',
                        'factors.c', 'filter.c', 'profile.c', 'rows.c', 'waves.c', 'window.c')
kernel_sources += files('softmax.c')

# These also get AVX-512, since rows of bench/speed gain from it.
wide_kernels = ['activation', 'dense', 'elementary', 'filter', 'likelihoods', 'pixels', 'softmax', 'waves']

# glibc's libm brings in its vector functions, which came in two releases.
foreach release, names : {'2_22': ['exp', 'log', 'sin', 'cos'], '2_35': ['log1p', 'erfc']}
  found = have_avx2
  foreach name : names
    found = found and cc.has_function('_ZGVdN4v_' + name, dependencies: libm)
  endforeach
  if found
    private_args += '-DCPGD_HAVE_MVEC_' + release
  endif
endforeach

foreach name : ['fourier', 'inverse', 'nonnegative', 'sparse', 'spectral']
  programs += {'linalg/' + name: files(name + '.c')}
endforeach

blas_test = executable('linalg_blas', 'blas.c', dependencies: test_dep)
test('linalg/blas', blas_test, suite: 'linalg', env: test_env)
test('linalg/cblas', executable('linalg_cblas', 'blas.c', '../../lib/linalg/blas.c',
                                c_args: '-UCPGD_HAVE_FORTRAN_BLAS', dependencies: test_dep),
     suite: 'linalg', env: test_env)

# Debian keeps OpenBLAS's builds side by side. Here they may start threads, as in most hosts.
if blas_packages == ['openblas']
  openblas_folders = blas[0].get_variable(pkgconfig: 'libdir') / '..'
  openblas_test = executable('linalg_openblas', 'openblas.c', '../evaluate/threads/subjects.c',
                             dependencies: test_dep, build_by_default: not sanitized)
  foreach build : ['pthread', 'openmp', 'serial']
    build_env = {'LD_LIBRARY_PATH': openblas_folders / 'openblas-' + build,
                 'OPENBLAS_NUM_THREADS': '2', 'OMP_NUM_THREADS': '2'}
    test('linalg/blas_' + build, blas_test, suite: 'linalg', env: build_env)
    if not sanitized # a sanitiser cannot live within a limit on memory
      test('linalg/openblas_' + build, openblas_test, args: build, suite: 'linalg', env: build_env,
           timeout: 300)
    endif
  endforeach
endif

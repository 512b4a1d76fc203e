project('cpgd', 'c', version: '1.1.0', meson_version: '>= 0.61',
        default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2',
                          'default_library=both'])

cc = meson.get_compiler('c')
add_project_arguments('-D_XOPEN_SOURCE=700', '-Wshadow', '-Wvla', '-Wstrict-prototypes',
                      '-Wmissing-prototypes', language: 'c')
if host_machine.system() == 'darwin' # where the first hides all that POSIX lacks
  add_project_arguments('-D_DARWIN_C_SOURCE', language: 'c')
endif

libm = cc.find_library('m', required: false)
threads = dependency('threads')
gsl = dependency('gsl')

blas_packages = get_option('blas') == 'reference' ? 'lapack-netlib,blas-netlib' : get_option('blas')
blas_packages = blas_packages.split(',')
blas = []
foreach name : blas_packages
  blas += dependency(name, method: 'pkg-config')
endforeach
if not cc.has_function('cblas_dtrsv', dependencies: blas)
  error('-Dblas=@0@ names no library with a CBLAS interface.'.format(get_option('blas')))
endif
foreach name, macro : {'dgemm_': 'FORTRAN_BLAS', 'openblas_get_parallel': 'OPENBLAS'}
  if cc.has_function(name, dependencies: blas)
    add_project_arguments('-DCPGD_HAVE_' + macro, language: 'c')
  endif
endforeach
if not cc.has_function('dsbev_', dependencies: blas)
  blas_packages += 'lapack'
  blas += dependency('lapack', method: 'pkg-config')
endif

# A sanitised library loads only into programs that were built in the same way.
sanitized = get_option('b_sanitize') != 'none'
python = find_program('python3', required: false, disabler: true)

public_include = include_directories('include')
is_package = get_option('python')

subdir('lib')
if is_package or not meson.is_subproject()
  subdir('python/cpgd')
endif
if not is_package
  install_headers('include/cpgd.h')
  install_subdir('include/cpgd', install_dir: get_option('includedir'))
  subdir('pkgconfig')
endif

has_command = get_option('command') != 'false'
if has_command
  subdir('src')
endif

# A parent project gets no examples or benchmarks, and tests only if it asks.
if get_option('examples') and not meson.is_subproject()
  subdir('docs/examples')
  if has_command # the experiments draw with the command's plotting module
    subdir('bench')
  endif
endif
cmocka = dependency('cmocka', required: get_option('tests').disable_auto_if(meson.is_subproject()))
if cmocka.found()
  subdir('tests')
endif

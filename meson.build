project('cpgd', 'c', version: '1.0.0', meson_version: '>= 0.61',
        default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2',
                          'default_library=both'])

cc = meson.get_compiler('c')
add_project_arguments('-D_XOPEN_SOURCE=700', '-Wshadow', '-Wvla', '-Wstrict-prototypes',
                      '-Wmissing-prototypes', language: 'c')

libm = cc.find_library('m', required: false)
threads = dependency('threads')
gsl = dependency('gsl')
if get_option('blas') == 'openblas'
  blas = [dependency('openblas')]
else
  blas = [dependency('lapack-netlib'), dependency('blas-netlib')]
endif

public_include = include_directories('include')
install_headers('include/cpgd.h')
install_subdir('include/cpgd', install_dir: get_option('includedir'))

subdir('lib')
subdir('pkgconfig')
if get_option('command')
  subdir('src')
endif
cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('tests')
endif

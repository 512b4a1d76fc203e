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

# A sanitised library loads only into programs that were built in the same way.
sanitized = get_option('b_sanitize') != 'none'
python = find_program('python3', required: false, disabler: true)

public_include = include_directories('include')
install_headers('include/cpgd.h')
install_subdir('include/cpgd', install_dir: get_option('includedir'))

subdir('lib')
subdir('pkgconfig')
if get_option('command')
  subdir('src')
endif

# A parent project gets no examples or benchmarks, and tests only if it asks.
if get_option('examples') and not meson.is_subproject()
  subdir('docs/examples')
  if get_option('command') # the experiments draw with the command's plotting module
    subdir('bench')
  endif
endif
cmocka = dependency('cmocka', required: get_option('tests').disable_auto_if(meson.is_subproject()))
if cmocka.found()
  subdir('tests')
endif

# GSL is named as a plain library, since its own .pc file would put gslcblas ahead of our BLAS.
gsl_folder = gsl.get_variable(pkgconfig: 'libdir')
import('pkgconfig').generate(
  name: 'cpgd', version: meson.project_version(),
  description: 'Sparse optimisation over measures by conic particle gradient descent',
  libraries: ['-L${libdir}', '-lcpgd'],
  libraries_private: ['-L' + gsl_folder, '-lgsl', '-lm', '-pthread'], requires_private: blas)

# Meson does not show a dependency's flags, which CMake needs beside the static library.
blas_flags = run_command(find_program('pkg-config', 'pkgconf'), '--libs', blas_packages, check: true,
                         env: {'PKG_CONFIG_PATH': ':'.join(get_option('pkg_config_path'))})
cmake_values = {
  'VERSION': meson.project_version(),
  'MAJOR': meson.project_version().split('.')[0],
  'POINTER_SIZE': cc.sizeof('void *'),
  'LIBRARIES': get_option('default_library'),
  'LIBDIR': get_option('prefix') / get_option('libdir'),
  'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
  'BLAS': ';'.join(blas_flags.stdout().split()),
  'GSL_FOLDER': gsl_folder,
}
foreach name : ['cpgdConfig.cmake', 'cpgdConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, configuration: cmake_values,
                 install_dir: get_option('libdir') / 'cmake/cpgd')
endforeach

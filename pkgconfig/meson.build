# GSL is named as a plain library, since its own .pc file would put gslcblas ahead of our BLAS.
gsl_folder = gsl.get_variable(pkgconfig: 'libdir')
import('pkgconfig').generate(
  name: 'cpgd', version: meson.project_version(),
  description: 'Sparse optimisation over measures by conic particle gradient descent',
  libraries: ['-L${libdir}', '-lcpgd'],
  libraries_private: ['-L' + gsl_folder, '-lgsl', '-lm', '-pthread'], requires_private: blas)

dependency_folders = []
foreach part : blas
  dependency_folders += part.get_variable(pkgconfig: 'libdir')
endforeach
cmake_values = {
  'VERSION': meson.project_version(),
  'MAJOR': meson.project_version().split('.')[0],
  'POINTER_SIZE': cc.sizeof('void *'),
  'LIBRARIES': get_option('default_library'),
  'LIBDIR': get_option('prefix') / get_option('libdir'),
  'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
  'BLAS': get_option('blas') == 'openblas' ? 'openblas' : 'lapack;blas',
  'DEPENDENCY_FOLDERS': ';'.join(dependency_folders + gsl_folder),
}
foreach name : ['cpgdConfig.cmake', 'cpgdConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, configuration: cmake_values,
                 install_dir: get_option('libdir') / 'cmake/cpgd')
endforeach

# Meson does not show a dependency's flags, which are needed beside the static library.
pkg_config = find_program('pkg-config', 'pkgconf')
search_path = {'PKG_CONFIG_PATH': ':'.join(get_option('pkg_config_path'))}
blas_flags = run_command(pkg_config, '--libs', blas_packages, check: true, env: search_path)
static_flags = run_command(pkg_config, '--libs', '--static', blas_packages, check: true, env: search_path)
gsl_folder = gsl.get_variable(pkgconfig: 'libdir')

# Folders are named from the file's own, since conda's pkg-config guesses the prefix, and wrongly
# under a libdir of two levels. The system's loader knows /usr, and no other prefix without help.
prefix = '${pcfiledir}/..'
foreach _ : get_option('libdir').split('/')
  prefix = prefix / '..'
endforeach
is_system = get_option('prefix') == '/usr'
configure_file(input: 'cpgd.pc.in', output: 'cpgd.pc', install_dir: get_option('libdir') / 'pkgconfig',
               configuration: {
  'PREFIX': get_option('prefix'),
  'LIBDIR': (is_system ? '/usr' : prefix) / get_option('libdir'),
  'INCLUDEDIR': (is_system or get_option('libdir').startswith('/') ? get_option('prefix') : prefix) / get_option('includedir'),
  'VERSION': meson.project_version(),
  'RPATH': is_system ? '' : ' -Wl,-rpath,${libdir}',
  'GSL_FOLDER': gsl_folder,
  'BLAS': static_flags.stdout().strip(),
})

major = meson.project_version().split('.')[0]
cmake_values = {
  'VERSION': meson.project_version(),
  'MAJOR': major,
  'POINTER_SIZE': cc.sizeof('void *'),
  'SHARED_NAME': host_machine.system() == 'darwin' ? 'libcpgd.@0@.dylib'.format(major) : 'libcpgd.so.' + major,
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

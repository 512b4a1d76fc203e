subdir('abi')

if not sanitized
  consume = find_program('consume.sh')
  foreach name : ['archive', 'subproject', 'pkg_config', 'static', 'cmake', 'gsl_first',
                  'plain_cblas', 'outside_clients']
    test('consumer/' + name, consume, suite: 'consumer', env: test_env, timeout: 600, priority: 1,
         args: [name, meson.project_source_root(), meson.project_build_root(),
                get_option('prefix'), get_option('prefix') / get_option('libdir')])
  endforeach
endif

if get_option('default_library') != 'static' and not sanitized
  test('consumer/unload',
       executable('unload', 'unload.c', include_directories: [public_include, '..'],
                  dependencies: [cmocka, cc.find_library('dl', required: false)]),
       args: libcpgd.full_path(), depends: libcpgd, suite: 'consumer', env: test_env)
endif

if blas_packages == ['openblas'] and has_command and not sanitized
  test('consumer/blas', python, suite: 'consumer', timeout: 600,
       args: ['-B', files('test_blas.py'), cpgd_command,
              executable('entries', 'entries.c', dependencies: cpgd_dep), openblas_folders],
       env: test_env + {'PYTHONPATH': meson.current_source_dir() / '../command'})
endif

if has_command and blas_packages == ['openblas'] and not sanitized
  test('consumer/first_hour', python, suite: 'consumer', timeout: 600, priority: 1,
       args: ['-B', files('test_first_hour.py'), cpgd_command],
       env: {'PYTHONPATH': meson.current_source_dir() / '../command'})
endif

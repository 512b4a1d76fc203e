programs += {'abi/layout': files('layout.c')}

if not sanitized
  built_libraries = [libcpgd]
  if get_option('default_library') == 'both'
    built_libraries += libcpgd.get_static_lib()
  endif
  foreach check : ['documented', 'exports', 'imports', 'version']
    test('abi/' + check, find_program('symbols.sh'), suite: 'abi',
         args: [check, meson.project_source_root(), meson.project_version(), built_libraries])
  endforeach
  test('abi/planted', find_program('planted.sh'), args: meson.project_source_root(), suite: 'abi',
       timeout: 300)
endif

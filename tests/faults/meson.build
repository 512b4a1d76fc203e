faults_dep = declare_dependency(
  link_whole: static_library('faults', 'inject.c', 'problems.c', 'spies.c', dependencies: test_dep,
                             build_by_default: false),
  link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free,--wrap=cpgd__take',
  dependencies: test_dep)

foreach name : ['arguments', 'host', 'jobs', 'solver']
  test('faults/' + name, executable('faults_' + name, name + '.c', dependencies: faults_dep),
       suite: 'faults', env: test_env, timeout: 300)
endforeach

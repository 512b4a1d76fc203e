foreach name : ['particles', 'regimes', 'suggest', 'variants']
  programs += {'dynamics/' + name: files(name + '.c', 'problems.c')}
endforeach

test('dynamics/guarantees',
     executable('dynamics_guarantees', 'guarantees.c', 'problems.c', dependencies: test_dep,
                link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc'),
     suite: 'dynamics', env: test_env, timeout: 300)

test('examples/regimes',
     executable('regimes', '../../docs/examples/regimes.c', dependencies: [cpgd_dep, libm]),
     suite: 'examples', env: test_env, timeout: 300)

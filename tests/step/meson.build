foreach name : ['particles', 'regimes', 'suggest', 'variants']
  programs += {'dynamics/' + name: files(name + '.c', 'problems.c')}
endforeach
programs += {'dynamics/quasi_newton': files('quasi_newton.c')}

test('dynamics/guarantees',
     executable('dynamics_guarantees', 'guarantees.c', 'problems.c', dependencies: test_dep,
                link_args: wrap_allocator),
     suite: 'dynamics', env: test_env, timeout: 300)

foreach name : ['error', 'memory', 'random']
  programs += {'base/' + name: files(name + '.c')}
endforeach

test('threads/pool',
     executable('threads_pool', 'pool.c', dependencies: test_dep,
                link_args: '-Wl,--wrap=pthread_create,--wrap=pthread_join'),
     suite: 'threads', env: test_env, timeout: 300)

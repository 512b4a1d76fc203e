if is_variable('experiments_dep')
  test('talk/claims', executable('talk_claims', 'claims.c', dependencies: [experiments_dep, test_dep]),
       suite: 'talk', env: test_env, timeout: 300)
endif

foreach name : ['answers', 'estimates', 'parts', 'soak', 'tensors']
  programs += {'amplitudes/' + name: files(name + '.c')}
endforeach
test('amplitudes/parallel', executable('amplitudes_parallel', 'parallel.c', dependencies: world_dep),
     suite: ['amplitudes', 'threads'], env: test_env, timeout: 300)

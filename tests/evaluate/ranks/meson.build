# Threads stand in for ranks in the suite `ranks`, which needs no MPI.
world_dep = declare_dependency(
  link_with: static_library('world', 'part.c', 'world.c', dependencies: test_dep,
                            build_by_default: false),
  dependencies: test_dep)
foreach name : ['failures', 'models', 'scenes']
  wraps = name == 'failures' ? wrap_allocator : []
  test('ranks/' + name,
       executable('ranks_' + name, name + '.c', dependencies: world_dep, link_args: wraps),
       suite: name == 'models' ? ['ranks', 'threads'] : 'ranks', env: test_env, timeout: 300)
endforeach

# Open MPI is not clean under the sanitizers. The flags are its own.
mpi = dependency('ompi-c', required: false)
mpirun = find_program('mpirun.openmpi', 'mpirun', required: false)
if mpi.found() and mpirun.found() and not sanitized
  launch = ['--allow-run-as-root', '--oversubscribe', '--bind-to', 'none', '--mca', 'pml', 'ob1',
            '--mca', 'btl', 'self,vader', '--mca', 'mpi_yield_when_idle', '1',
            '--mca', 'plm', 'isolated', '--mca', 'oob_tcp_if_include', 'lo', '-n']
  example = executable('mpi_example', '../../../docs/examples/ranks.c',
                       dependencies: [cpgd_dep, mpi, libm])
  runs = {'abort': ['3', executable('mpi_abort', 'abort.c', 'part.c', dependencies: [test_dep, mpi])]}
  foreach ranks : ['1', '2', '4']
    runs += {'example_on_' + ranks: [ranks, example]}
  endforeach
  foreach name, run : runs
    test('mpi/' + name, mpirun, args: launch + run, suite: 'mpi', env: test_env,
         is_parallel: false, timeout: 120)
  endforeach
endif

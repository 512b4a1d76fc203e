test_support = static_library('test_support', 'support/bases.c', 'support/domains.c',
                              'support/oracle.c',
                              'support/scene.c', 'support/vectors.c',
                              dependencies: [cpgd_internal_dep, cmocka],
                              build_by_default: false)
test_dep = declare_dependency(link_with: test_support, dependencies: [cpgd_internal_dep, cmocka],
                              include_directories: include_directories('.'))
# Tests run side by side, so BLAS must not start threads of its own.
test_env = {'OPENBLAS_NUM_THREADS': '1', 'CPGD_DATA': meson.project_source_root() / '../shared/data'}
wrap_allocator = ['-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc']

# Each folder adds its cmocka programs here, as 'suite/name': sources.
programs = {}
foreach folder : ['simd', 'base', 'linalg', 'manifold', 'loss', 'model', 'evaluate/threads',
                  'evaluate/ranks', 'step', 'solver', 'amplitudes', 'constraints',
                  'inference', 'theory', 'check', 'job',
                  'command', 'talk', 'faults', 'fuzz', 'consumer', 'python']
  subdir(folder)
endforeach

foreach name, program_sources : programs
  test(name, executable(name.underscorify(), program_sources, dependencies: test_dep),
       suite: name.split('/')[0], env: test_env, timeout: 300)
endforeach

test('layers', find_program('layers.sh'), args: [meson.project_source_root() / 'lib', layers])

# Each name is a program NAME.c on the public interface. It checks its own answer, and the tests
# run it without arguments.
examples = [
  'arrivals',
  'demo',
  'fibres',
  'own_manifold',
  'own_model',
  'own_spots',
  'quadrature',
  'regimes',
]

foreach name : examples
  test('examples/' + name, executable(name, name + '.c', dependencies: [cpgd_dep, libm]),
       suite: 'examples', env: {'OPENBLAS_NUM_THREADS': '1'}, timeout: 300)
endforeach

readme_program = custom_target(input: '../../README.md', output: 'first.c', capture: true,
                               command: ['sed', '-n', '/^```c$/,/^```$/{/^```/!p}', '@INPUT@'])
test('examples/readme', executable('first', readme_program, dependencies: cpgd_dep),
     suite: 'examples')

if get_option('default_library') != 'static' and not sanitized
  test('examples/from_python', python, args: files('from_python.py'), depends: libcpgd,
       suite: 'examples', env: {'LD_LIBRARY_PATH': meson.project_build_root() / 'lib'})
endif

# Each name is a program NAME.c on the public interface. The tests run it without arguments, and
# all but the tutorial's, which is compared with its page, check their own answers.
examples = [
  'arrivals',
  'demo',
  'fibres',
  'own_manifold',
  'own_model',
  'own_spots',
  'quadrature',
  'regimes',
  'tutorial',
]

foreach name : examples
  test('examples/' + name, executable(name, name + '.c', dependencies: [cpgd_dep, libm]),
       suite: 'examples', env: {'OPENBLAS_NUM_THREADS': '1'}, timeout: 300)
endforeach

readme_program = custom_target(input: '../../README.md', output: 'first.c', capture: true,
                               command: ['sed', '-n', '/^```c$/,/^```$/{/^```/!p}', '@INPUT@'])
test('examples/readme', executable('first', readme_program, dependencies: cpgd_dep),
     suite: 'examples')

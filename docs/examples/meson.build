# Each name is a program NAME.c on the public interface. It checks its own answer, and the tests
# run it without arguments.
examples = [
]

foreach name : examples
  test('examples/' + name, executable(name, name + '.c', dependencies: [cpgd_dep, libm]),
       suite: 'examples', env: {'OPENBLAS_NUM_THREADS': '1'}, timeout: 300)
endforeach

# Each name is a program NAME.c on the public interface. It checks its own answer, and the tests
# run it without arguments.
examples = [
  'demo',
]

foreach name : examples
  test('examples/' + name, executable(name, name + '.c', dependencies: [cpgd_dep, libm]),
       suite: 'examples', env: {'OPENBLAS_NUM_THREADS': '1'}, timeout: 300)
endforeach

if get_option('default_library') != 'static' and not sanitized
  test('examples/from_python', python, args: files('from_python.py'), depends: libcpgd,
       suite: 'examples', env: {'LD_LIBRARY_PATH': meson.project_build_root() / 'lib'})
endif

# The first Python on the path is often a private one, without the system's packages.
foreach name : sanitized or meson.is_cross_build() or meson.is_subproject() ? [] : ['python3', '/usr/bin/python3']
  interpreter = find_program(name, required: false)
  if not interpreter.found() or run_command(interpreter, '-c', 'import numpy', check: false).returncode() != 0
    continue
  endif
  test('python/module', interpreter, args: ['-B', files('test_module.py')], depends: python_library,
       env: test_env + {'PYTHONPATH': meson.project_build_root() / 'python'}, suite: 'python', timeout: 300)
  if run_command(interpreter, '-c', 'import mesonpy, pip, venv', check: false).returncode() == 0
    foreach source : ['archive', 'git']
      test('python/from_' + source, find_program('install.sh'), suite: 'python', env: test_env,
           args: [source, interpreter.full_path(), meson.project_source_root()], timeout: 600, priority: 1)
    endforeach
  endif
  break
endforeach

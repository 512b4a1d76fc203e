if not has_command
  subdir_done()
endif

test('command/number',
     executable('command_number', 'number.c', dependencies: [command_dep, cmocka],
                include_directories: '..'),
     suite: 'command', env: test_env)

read_series = executable('read_series', 'read_series.c', dependencies: command_dep)
draw_figures = executable('draw_figures', 'draw_figures.c', dependencies: [plot_dep, libm])
foreach name : ['automatic', 'deconvolve', 'known', 'manual', 'microscope', 'mixture', 'network',
                'plot', 'process', 'spectrum', 'tables', 'tiff', 'tubes']
  program = {'tables': read_series, 'plot': draw_figures}.get(name, cpgd_command)
  test('command/' + name, python, args: ['-B', files('test_' + name + '.py'), program],
       suite: 'command', env: test_env, timeout: 300)
endforeach

job_clients = [executable('run_job', 'run_job.c', dependencies: cpgd_dep),
               executable('point_sources', '../../docs/examples/point_sources.c',
                          dependencies: cpgd_dep)]
test('command/jobs', python, args: ['-B', files('test_jobs.py'), cpgd_command, job_clients],
     suite: 'command', env: test_env, timeout: 300)

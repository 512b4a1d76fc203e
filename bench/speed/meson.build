# BLAS comes before GSL, whose own CBLAS would give a false peak.
speed = executable('speed', 'callbacks.c', 'command.c', 'features.c', 'main.c', 'plain.c',
                   'problems.c', 'races.c', 'waves.c',
                   dependencies: [cpgd_dep, blas, gsl, libm, dependency('libtiff-4')])
test('bench/smoke', speed, args: ['--command', cpgd_command, '--smoke'], suite: 'bench',
     env: {'OPENBLAS_NUM_THREADS': '1'}, timeout: 300)

# The tests run the same experiments on small instances, and draw nothing.
experiments_dep = declare_dependency(
  link_with: static_library('experiments', 'talk/global.c', 'talk/identities.c', 'talk/local.c',
                            'talk/paths.c', 'talk/problems.c', 'talk/study.c', 'talk/width.c',
                            include_directories: [public_include, '../src']),
  include_directories: ['.', '../src'])
executable('talk', 'talk/main.c', dependencies: [experiments_dep, cpgd_dep, plot_dep, libm])
subdir('speed')

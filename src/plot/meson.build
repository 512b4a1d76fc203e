plot_dep = declare_dependency(
  link_with: static_library('plot', 'map.c', 'plot.c', 'scale.c', 'series.c',
                            dependencies: [needs['libpng'], libm]),
  include_directories: include_directories('..'))

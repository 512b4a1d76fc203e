subdir('plot')

command_dependencies = [dependency('popt'), dependency('jansson', version: '>= 2.13'),
                        cc.find_library('csv', has_headers: 'csv.h'), cpgd_dep, plot_dep, libm, threads]

# What all subcommands share, apart so that the tests can link it.
command_dep = declare_dependency(
  link_with: static_library(
    'command', 'base/input.c', 'base/message.c', 'base/number.c', 'base/options.c', 'base/output.c',
    'base/run.c', 'base/stream.c', 'table/cells.c', 'table/layout.c', 'table/roles.c',
    'table/table.c', c_args: '-D_GNU_SOURCE', dependencies: command_dependencies),
  compile_args: '-D_GNU_SOURCE', dependencies: command_dependencies)

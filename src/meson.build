required = get_option('command') == 'true'
needs = {
  'popt': dependency('popt', required: required),
  'jansson': dependency('jansson', version: '>= 2.13', required: required),
  'libcsv': cc.find_library('csv', has_headers: 'csv.h', required: required),
  'libpng': dependency('libpng', required: required),
  'libtiff': dependency('libtiff-4', required: required),
  'expat': dependency('expat', required: required),
}
missing = []
foreach name, need : needs
  missing += need.found() ? [] : name
endforeach
has_command = missing.length() == 0
summary('The cpgd command', has_command ? 'yes' : 'no, only the library; it needs ' + ', '.join(missing))
if not has_command
  subdir_done()
endif

subdir('plot')

command_dependencies = [needs['popt'], needs['jansson'], needs['libcsv'], cpgd_dep, plot_dep, libm, threads]

# What all subcommands share, apart so that the tests can link it.
command_dep = declare_dependency(
  link_with: static_library(
    'command', 'base/input.c', 'base/message.c', 'base/number.c', 'base/options.c', 'base/output.c',
    'base/run.c', 'base/stream.c', 'table/cells.c', 'table/layout.c', 'table/roles.c',
    'table/table.c', c_args: '-D_GNU_SOURCE', dependencies: command_dependencies),
  compile_args: '-D_GNU_SOURCE', dependencies: command_dependencies)

command_sources = files('main.c', 'base/job.c')
subdir('network')
subdir('deconvolve')
command_sources += files('mixture/mixture.c', 'mixture/picture.c', 'mixture/samples.c')
command_sources += files('spectrum/picture.c', 'spectrum/report.c', 'spectrum/spectrum.c')

# A path relative to the command finds the library under any prefix, even once that is moved.
library_path = get_option('prefix') / get_option('libdir')
if not get_option('bindir').startswith('/') and not get_option('libdir').startswith('/')
  library_path = host_machine.system() == 'darwin' ? '@loader_path' : '$ORIGIN'
  foreach _ : get_option('bindir').split('/')
    library_path = library_path / '..'
  endforeach
  library_path = library_path / get_option('libdir')
endif

cpgd_command = executable('cpgd', command_sources,
                          dependencies: [command_dep, needs['libtiff'], needs['expat']],
                          install: true, install_rpath: library_path)
install_man('cpgd.1')

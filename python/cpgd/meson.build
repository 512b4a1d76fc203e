# The package is laid out in the build folder too, where the tests import it.
python_sources = ['__init__.py', '_library.py', 'jobs.py', 'parts.py', 'py.typed', 'solver.py']
foreach name : python_sources
  configure_file(input: name, output: name, copy: true)
endforeach

package_folder = ''
if is_package
  installation = import('python').find_installation(pure: false)
  installation.install_sources(python_sources, subdir: 'cpgd', pure: false)
  package_folder = installation.get_install_dir(pure: false) / 'cpgd'
endif

# The whole library under a name of its own, so that no other copy on the machine matters.
python_library = shared_library(
  '_cpgd', '../stop.c', name_prefix: '', name_suffix: 'so',
  objects: libcpgd.extract_all_objects(recursive: false), link_whole: kernels,
  include_directories: private_include, dependencies: private_dependencies,
  build_by_default: is_package, install: is_package, install_dir: package_folder)

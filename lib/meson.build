private_include = include_directories('.', '../include')
private_args = ['-fno-math-errno']
have_avx2 = get_option('simd') and host_machine.cpu_family() == 'x86_64'
if have_avx2
  private_args += '-DCPGD_HAVE_AVX2'
endif

# Each folder adds to these. A kernel source is built once for each instruction set.
sources = []
kernel_sources = []
# Each depends only on those before it.
layers = ['simd', 'base', 'linalg', 'manifold', 'loss', 'model', 'problem', 'evaluate',
          'search', 'step', 'solver', 'inference', 'theory', 'check', 'job']
foreach folder : layers
  subdir(folder)
endforeach

kernel_builds = {'portable': [kernel_sources, []]}
if have_avx2
  fused = ['-mavx2', '-mfma', '-ffp-contract=fast']
  kernel_builds += {'avx2': [kernel_sources, fused + '-DCPGD_BUILD_AVX2']}
  wide_sources = []
  foreach name : wide_kernels
    wide_sources += 'simd' / name + '.c'
    private_args += '-DCPGD_WIDE_@0@=,'.format(name)
  endforeach
  kernel_builds += {'avx512': [wide_sources, fused + ['-DCPGD_BUILD_AVX512', '-mavx512f',
                                                      '-mavx512dq', '-mavx512vl']]}
endif
kernels = []
foreach name, build : kernel_builds
  kernels += static_library('kernels_' + name, build[0], pic: true,
                            c_args: private_args + build[1] + cc.get_supported_arguments('-Wno-psabi'),
                            include_directories: private_include, gnu_symbol_visibility: 'hidden')
endforeach

# BLAS comes before GSL, whose own CBLAS is slow.
private_dependencies = blas + [gsl, libm, threads]
# Without one, as on macOS, symbols have no versions, and their visibility still hides the rest.
version_script = '-Wl,--version-script=' + meson.current_source_dir() / 'cpgd.map'
libcpgd = library('cpgd', sources, c_args: private_args, include_directories: private_include,
                  link_whole: kernels, dependencies: private_dependencies,
                  link_args: cc.has_link_argument(version_script) ? version_script : [],
                  link_depends: 'cpgd.map', gnu_symbol_visibility: 'hidden',
                  version: meson.project_version(), install: not is_package)
cpgd_dep = declare_dependency(link_with: libcpgd, include_directories: public_include)
meson.override_dependency('cpgd', cpgd_dep)

# Tests and benchmarks that look inside link the objects themselves.
cpgd_internal_dep = declare_dependency(
  link_with: static_library('cpgd_internal', objects: libcpgd.extract_all_objects(recursive: false),
                            link_whole: kernels, build_by_default: false),
  compile_args: private_args, include_directories: private_include,
  dependencies: private_dependencies)

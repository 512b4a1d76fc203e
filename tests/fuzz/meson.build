# run.sh builds the fuzzers. This is never built, and only gives the linter their flags.
if has_command
  static_library('fuzz_targets', 'fuzz.c', 'model.c', 'table.c', dependencies: command_dep,
                 include_directories: include_directories('../../src'), build_by_default: false)
endif

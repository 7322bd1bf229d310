# LAYER/fuzz-NAME.c is a target that links src/LAYER and the layers under it. Without -Dlibfuzzer it
# is a test that runs its seeds, and cut and altered copies of them.
fuzz_sources = run_command('find', '.', '-name', 'fuzz-*.c', '-printf', '%P\n', check: true).stdout().split()
libfuzzer = get_option('libfuzzer')

fuzz_main = static_library('ps-fuzz', libfuzzer ? 'ps-fuzz-libfuzzer.c' : 'ps-fuzz-replay.c', dependencies: base_dep)

foreach source : fuzz_sources
  target = executable(fs.stem(source), source,
    include_directories: include_directories('../support'),
    link_whole: fuzz_main,
    link_with: support_lib,
    link_args: libfuzzer ? ['-fsanitize=fuzzer'] : [],
    dependencies: get_variable(fs.parent(source) + '_dep'),
  )
  if not libfuzzer
    test(fs.stem(source), target, suite: 'fuzz', env: test_env, timeout: 600, protocol: 'tap')
  endif
endforeach

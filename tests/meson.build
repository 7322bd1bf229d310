python = find_program('/usr/bin/python3', 'python3')

test_env = environment({
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'G_DEBUG': 'gc-friendly',
  'PERFSCOPE_CATALOG_SERVER': '',
  'XDG_CACHE_HOME': meson.current_build_dir() / 'cache',
  'PERFSCOPE_BIN': meson.project_build_root() / 'src',
  'PYTHONPATH': meson.current_source_dir() / 'support',
  'PYTHONDONTWRITEBYTECODE': '1',
  'DEBUGINFOD_URLS': '',
  'LC_ALL': 'C.UTF-8',
})

support_sources = run_command('find', 'support', '-maxdepth', '1', '-name', '*.c', check: true).stdout().split()
support_lib = static_library('ps-test-support', support_sources, dependencies: perfdata_dep)
support_dep = declare_dependency(
  link_with: support_lib,
  include_directories: include_directories('support'),
  dependencies: model_dep,
)

c_tests = run_command('find', '.', '-name', 'test-*.c', '-not', '-path', './ui/*', '-printf', '%P\n', check: true).stdout().split()
python_tests = run_command('find', '.', '-name', 'test_*.py', '-printf', '%P\n', check: true).stdout().split()

foreach source : c_tests
  test(fs.stem(source), executable(fs.stem(source), source, dependencies: support_dep),
    suite: fs.parent(source), env: test_env, timeout: 600, protocol: 'tap')
endforeach

foreach script : python_tests
  test(fs.stem(script), python, args: files(script), suite: fs.parent(script), env: test_env, timeout: 900)
endforeach

subdir('ui')
subdir('fuzz')
subdir('bench')

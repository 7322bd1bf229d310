foreach source : run_command('find', '.', '-name', 'test-*.c', '-printf', '%P\n', check: true).stdout().split()
  test(fs.stem(source), python,
    args: [files('../support/window.py'), executable(fs.stem(source), source, dependencies: [support_dep, ui_dep])],
    depends: compiled_schema, suite: 'ui', env: test_env, timeout: 600, protocol: 'tap')
endforeach

benchmark('window', python,
  args: [files('../support/window.py'), executable('bench-window', 'bench-window.c', dependencies: ui_dep)],
  depends: compiled_schema, env: test_env, timeout: 1200, verbose: true)

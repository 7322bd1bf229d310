# For compare-symbolizer and the tests in tests/symbols.
executable('symbolize', 'symbolize.c', dependencies: output_dep)

benchmark('peers', python, args: [files('compare-peers'), perfscope_cli], timeout: 1800, verbose: true)

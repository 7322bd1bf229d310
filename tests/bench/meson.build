# For compare-symbolizer and the tests in tests/symbols.
executable('symbolize', 'symbolize.c', dependencies: output_dep)
executable('search-events', 'search-events.c', dependencies: catalog_dep)

benchmark('peers', python, args: [files('compare-peers'), perfscope_cli], timeout: 1800, verbose: true)
benchmark('one-thread', python, args: [files('one-thread'), perfscope_cli], timeout: 1800, verbose: true)

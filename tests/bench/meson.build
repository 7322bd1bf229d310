# For compare-symbolizer and the tests in tests/symbols.
executable('symbolize', 'symbolize.c', dependencies: output_dep)

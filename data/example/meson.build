# The binary and its sources lie beside the pack, where the Source page looks for them.
# build-aux/record-example remakes the first two, and example.data and kallsyms, which only the
# tests read.
example_files = []
foreach name : ['example.perfscope', 'marbles', 'marbles.c', 'runtime.c', 'runtime.h']
  example_files += fs.copyfile(name, install: true, install_dir: pkgdatadir / 'example')
endforeach

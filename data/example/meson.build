# The binary and its sources lie beside the recording, where the programs look for them.
# build-aux/record-example remakes the first two.
example_files = []
foreach name : ['example.data', 'marbles', 'marbles.c', 'runtime.c', 'runtime.h']
  example_files += fs.copyfile(name, install: true, install_dir: pkgdatadir / 'example')
endforeach

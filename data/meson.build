# Tells the programs that they run from a build folder; see src/base/ps-paths.c.
configure_file(output: 'perfscope-uninstalled', configuration: configuration_data())

subdir('example')

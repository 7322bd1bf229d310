uses = [gio_dep, math_dep, declare_dependency(include_directories: include_directories('../..'))]

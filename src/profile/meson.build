uses = [catalog_dep, unwind_dep, declare_dependency(include_directories: include_directories('../load/pack'))]

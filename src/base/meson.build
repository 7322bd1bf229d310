uses = [gio_dep, math_dep, dl_dep, pcre_dep, zstd_dep,
        declare_dependency(include_directories: include_directories('../..'))]

uses = [perfdata_dep, elf_dep, dw_dep, debuginfod_dep, lzma_dep, isal_dep, iberty_dep]

uses = [catalog_dep, unwind_dep]

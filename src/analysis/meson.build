uses = [query_dep, catalog_dep, symbols_dep, load_dep, record_dep]

uses = [query_dep, catalog_dep, symbols_dep, load_dep, record_dep]
folders = ['calls', 'time', 'waits', 'processes', 'spans', 'branches', 'memory', 'annotate', 'payload', 'metrics', 'compare', 'health', 'findings']

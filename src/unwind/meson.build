uses = [symbols_dep]

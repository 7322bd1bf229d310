uses = [base_dep, symbols_dep]

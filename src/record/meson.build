uses = [base_dep]

uses = [base_dep, json_dep]

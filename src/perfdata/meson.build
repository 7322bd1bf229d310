uses = [base_dep, traceevent_dep]

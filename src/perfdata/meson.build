uses = [base_dep, zstd_dep, traceevent_dep]

uses = [profile_dep, unwind_dep, record_dep]
folders = ['perf', 'pack']

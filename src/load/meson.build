uses = [profile_dep, unwind_dep]
folders = ['perf', 'pack']

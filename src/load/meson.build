uses = [profile_dep, unwind_dep, record_dep, protobuf_dep]
folders = ['perf', 'pack', 'text', 'pprof', 'merge', 'intern', 'schedule']

uses = [profile_dep, unwind_dep, record_dep, protobuf_dep]

uses = [profile_dep]

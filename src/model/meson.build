uses = [load_dep, analysis_dep, record_dep, output_dep]

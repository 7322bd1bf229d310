uses = [analysis_dep, dl_dep, pangocairo_dep]
folders = ['format', 'report', 'script', 'flame', 'export']

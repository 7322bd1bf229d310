uses = [analysis_dep, dl_dep, pangocairo_dep]
folders = ['format', 'report', 'script', 'flame', 'export']
sources += gnome.compile_resources('ps-export-resources', 'export/export.gresource.xml', source_dir: 'export', c_name: 'ps_export')

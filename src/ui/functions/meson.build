ui_features += 'functions'
ui_sources += gnome.compile_resources('functions-resources', 'functions.gresource.xml', c_name: 'ps_functions')

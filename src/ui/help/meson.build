ui_features += 'help'
ui_sources += files('ps-help-feature.c')

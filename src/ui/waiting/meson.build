ui_features += 'waiting'
ui_sources += files('ps-waiting-section.c')

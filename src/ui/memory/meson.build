ui_features += 'memory'
ui_sources += files('ps-memory-section.c')

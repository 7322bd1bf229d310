ui_features += 'memory'

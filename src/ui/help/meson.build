ui_features += 'help'

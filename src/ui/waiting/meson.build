ui_features += 'waiting'

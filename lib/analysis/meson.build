subdir('statistics')
subdir('theory')

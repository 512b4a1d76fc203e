subdir('spectrum')
subdir('statistics')
subdir('theory')

subdir('plot')

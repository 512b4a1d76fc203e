project('parent', 'c', default_options: ['c_std=c99'])

cpgd = dependency('cpgd', version: '>= 1.0', default_options: ['command=false'])
executable('client', 'client.c',
           dependencies: [cpgd, meson.get_compiler('c').find_library('m')])

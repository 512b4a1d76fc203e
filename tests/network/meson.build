programs += {'network/model': files('model.c') + model_conformance}
programs += {'network/function': files('function.c')}
programs += {'network/descent': files('descent.c')}
programs += {'network/learner': files('learner.c')}

if get_option('command')
  test('network/command', python,
       args: ['-B', files('test_command.py'), cpgd_command], suite: 'network', env: test_env,
       timeout: 300)
endif

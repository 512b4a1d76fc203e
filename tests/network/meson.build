programs += {'network/model': files('model.c') + model_conformance}
programs += {'network/function': files('function.c')}
programs += {'network/descent': files('descent.c')}
programs += {'network/learner': files('learner.c')}

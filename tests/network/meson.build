programs += {'network/model': files('model.c') + model_conformance}
programs += {'network/function': files('function.c')}

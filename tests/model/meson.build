model_conformance = files('conformance.c')
programs += {'model/separable': files('separable.c') + model_conformance}
programs += {'model/profile': files('profile.c') + model_conformance}

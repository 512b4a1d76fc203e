programs += {'sampled/models': files('models.c') + model_conformance}

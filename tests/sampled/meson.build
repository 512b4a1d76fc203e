programs += {
  'sampled/fibres': files('fibres.c'),
  'sampled/kernels': files('kernels.c'),
  'sampled/mixtures': files('mixtures.c'),
  'sampled/models': files('models.c') + model_conformance,
  'sampled/scales': files('scales.c'),
  'sampled/spectra': files('spectra.c'),
}

test_env += {'CPGD_DATA': meson.project_source_root() / '../shared/data'}
programs += {
  'sampled/fibres': files('fibres.c'),
  'sampled/kernels': files('kernels.c'),
  'sampled/mixtures': files('mixtures.c'),
  'sampled/models': files('models.c') + model_conformance,
  'sampled/scales': files('scales.c'),
  'sampled/spectra': files('spectra.c'),
}

test('sampled/fibres_example',
     executable('fibres_example', '../../docs/examples/fibres.c', dependencies: [cpgd_dep, libm]),
     suite: 'sampled', env: test_env)

programs += {
  'loss/conformance': files('conformance.c'),
  'loss/elementary': files('elementary.c'),
  'loss/values': files('values.c'),
}

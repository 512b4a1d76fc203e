programs += {
  'threads/bytes': files('bytes.c', 'subjects.c'),
  'threads/callbacks': files('callbacks.c'),
}
if not sanitized and host_machine.system() == 'linux'
  programs += {'scale/memory': files('memory.c')}
endif

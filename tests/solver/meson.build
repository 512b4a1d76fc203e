programs += {'solver/soak': files('soak.c')}

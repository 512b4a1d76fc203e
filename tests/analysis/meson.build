programs += {'analysis/distance': files('distance.c'), 'analysis/optimum': files('optimum.c'),
             'analysis/check_model': files('check_model.c'),
             'analysis/check_parts': files('check_parts.c')}

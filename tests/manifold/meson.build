programs += {'manifold/conformance': files('conformance.c')}

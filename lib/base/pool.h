#ifndef CPGD_BASE_POOL_H
#define CPGD_BASE_POOL_H

#include <cpgd.h>

/* Takes another reference; NULL is allowed. */
void cpgd__pool_retain(cpgd_pool *pool);

#endif

#ifndef CPGD_LIKELIHOOD_H
#define CPGD_LIKELIHOOD_H

#include "core.h"

#endif

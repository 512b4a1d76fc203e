#ifndef CPGD_SINUSOID_H
#define CPGD_SINUSOID_H

#include "core.h"

#endif

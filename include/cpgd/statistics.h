#ifndef CPGD_STATISTICS_H
#define CPGD_STATISTICS_H

#include "core.h"

#endif

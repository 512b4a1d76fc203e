#ifndef CPGD_ANALYSIS_H
#define CPGD_ANALYSIS_H

#include "core.h"

#endif

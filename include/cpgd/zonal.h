#ifndef CPGD_ZONAL_H
#define CPGD_ZONAL_H

#include "core.h"

#endif

#ifndef CPGD_NETWORK_H
#define CPGD_NETWORK_H

#include "core.h"

#endif

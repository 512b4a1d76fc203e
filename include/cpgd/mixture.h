#ifndef CPGD_MIXTURE_H
#define CPGD_MIXTURE_H

#include "core.h"

#endif

#include "base/watch.h"

_Thread_local watch cpgd__model_watch;

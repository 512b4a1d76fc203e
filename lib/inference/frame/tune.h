#include <stdlib.h>
#include <stdio.h>
static inline double tuned(const char *n, double v) { const char *e = getenv(n); return e ? atof(e) : v; }
#define P(name, v) ({ static double x_ = NAN; if (x_ != x_) x_ = tuned(#name, v); x_; })
#define DBG(...) do { if (P(dbg,0)) fprintf(stderr, __VA_ARGS__); } while (0)

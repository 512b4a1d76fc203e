/* The Fortran names that we call. Fortran reads our row-major matrices as their transposes, and
 * takes the length of each string as a trailing argument. */
#ifndef CPGD_LINALG_FORTRAN_H
#define CPGD_LINALG_FORTRAN_H

#include <stddef.h>

#define SIZE(n) (&(const int){(int)(n)})

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *, size_t, size_t);
void dgemv_(const char *, const int *, const int *, const double *, const double *, const int *,
            const double *, const int *, const double *, double *, const int *, size_t);
void dsyrk_(const char *, const char *, const int *, const int *, const double *, const double *,
            const int *, const double *, double *, const int *, size_t, size_t);
void dpotrf_(const char *, const int *, double *, const int *, int *, size_t);
void dsbev_(const char *, const char *, const int *, const int *, double *, const int *, double *,
            double *, const int *, double *, int *, size_t, size_t);

#endif

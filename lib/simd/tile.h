/* For kernel sources only: loops over a few vectors that are held in registers. */
#ifndef CPGD_SIMD_TILE_H
#define CPGD_SIMD_TILE_H

#include "simd/vector.h"

/* The widest tile, in vectors: two rows of them and their operands fill the registers. */
enum { TILE = 6 };

/* Runs `call` with `vectors` as a constant `n` from 1 to TILE, so that its loops unroll. */
#define TILE_CASE(value, call)                                                                     \
    case value: {                                                                                  \
        const size_t n = value;                                                                    \
        call;                                                                                      \
    } break;
#define WITH_TILE(vectors, call)                                                                   \
    switch (vectors) {                                                                             \
        TILE_CASE(1, call)                                                                         \
        TILE_CASE(2, call)                                                                         \
        TILE_CASE(3, call)                                                                         \
        TILE_CASE(4, call)                                                                         \
        TILE_CASE(5, call)                                                                         \
    default:                                                                                       \
        TILE_CASE(TILE, call)                                                                      \
    }

#endif

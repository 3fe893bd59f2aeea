/* Marks a function whose loops gain from AVX2. GCC compiles it twice, and the loader picks by the
 * processor. Both give the same results, since neither fuses a multiply with an add.
 *
 * In `./dev bench`, it takes a third off a tick where it marks the judge's loops, a tenth for
 * greedy's, and two thirds for optimal's. */
#pragma once

#include <stdint.h> /* for __GLIBC__ */

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

/* The one hash function, XXH3. Its values are the same on every platform, so they may be stored. */
#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed);

/* Hashes integers as their little-endian bytes. */
uint64_t hash_integers(const int32_t *values, size_t count, uint64_t seed);

/* Scatters a number's bits (the SplitMix64 finaliser). */
static inline uint64_t hash_mix(uint64_t value) {
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
}

/* Folds one more number into a hash. */
static inline uint64_t hash_add(uint64_t hash, uint64_t value) {
    return hash_mix(hash + 0x9e3779b97f4a7c15U + value);
}

/* Compiles a function for wider vectors too, chosen when the program starts. Bits do not change. */
#ifndef KC_CORE_WIDE_H
#define KC_CORE_WIDE_H

#ifdef __x86_64__
#define KC_ALSO_WIDE __attribute__((target_clones("avx2", "default")))
#else
#define KC_ALSO_WIDE
#endif

#endif

/* What every file of the built-in library uses to define overloads.
 *
 * The library defines only the overloads that differ in substance. The compiler makes the others from them: a vector
 * one from the scalar one, a half one from the float one, and any address space of a second result from private. */
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#include "primitives.h"

#define OVERLOAD __attribute__((overloadable))

/* Code that many overloads call. It is inlined only in a kernel, which keeps the library small and quick to build. */
#define SHARED static __attribute__((overloadable, noinline))

/* Keeps the branch, which a gang skips unless one of its lanes takes it. */
#define RARELY(condition) __builtin_expect(!!(condition), 0)

#define FMA __builtin_elementwise_fma
#define ABS __builtin_elementwise_abs
#define SQRT __builtin_elementwise_sqrt
#define FLOOR __builtin_elementwise_floor
#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max

#define FOR_INTEGERS(DEFINE)                                                                                           \
  DEFINE(char) DEFINE(uchar) DEFINE(short) DEFINE(ushort) DEFINE(int) DEFINE(uint) DEFINE(long) DEFINE(ulong)
#define FOR_SCALARS(DEFINE) FOR_INTEGERS(DEFINE) DEFINE(half) DEFINE(float) DEFINE(double)

/* Each type with its least and greatest values, which are the identities of max and min. */
#define FOR_NARROW_RANGES(DEFINE)                                                                                      \
  DEFINE(char, CHAR_MIN, CHAR_MAX)                                                                                     \
  DEFINE(uchar, 0, UCHAR_MAX)                                                                                          \
  DEFINE(short, SHRT_MIN, SHRT_MAX)                                                                                    \
  DEFINE(ushort, 0, USHRT_MAX)
#define FOR_WIDE_RANGES(DEFINE)                                                                                        \
  DEFINE(int, INT_MIN, INT_MAX)                                                                                        \
  DEFINE(uint, 0, UINT_MAX)                                                                                            \
  DEFINE(long, LONG_MIN, LONG_MAX)                                                                                     \
  DEFINE(ulong, 0, ULONG_MAX)                                                                                          \
  DEFINE(half, -INFINITY, INFINITY)                                                                                    \
  DEFINE(float, -INFINITY, INFINITY)                                                                                   \
  DEFINE(double, -INFINITY, INFINITY)

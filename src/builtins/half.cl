/* The half functions that are not the float ones, rounded. */
#include "definitions.h"

half OVERLOAD nan(ushort code) { return as_half((ushort)(code | 0x7e00)); }

int OVERLOAD isnormal(half x) { return __builtin_isnormal(x); }

half OVERLOAD bitselect(half a, half b, half mask) {
  return as_half(bitselect(as_ushort(a), as_ushort(b), as_ushort(mask)));
}

/* A double holds every sum exactly, except where the product is too small to change it. */
half OVERLOAD fma(half a, half b, half c) { return convert_half((double)(float)a * (float)b + (float)c); }

half OVERLOAD fract(half x, private half* whole) {
  float wideWhole;
  const float fraction = fract((float)x, &wideWhole);
  *whole = wideWhole;
  return fraction > 0x1.ffcp-1f ? 0x1.ffcp-1f : fraction;
}

half OVERLOAD nextafter(half x, half toward) {
  if (x != x || toward != toward)
    return x + toward;
  if (x == toward)
    return toward;
  if (x == 0)
    return as_half((ushort)(as_ushort(toward) & 0x8000 | 1));
  return as_half((ushort)(as_ushort(x) + ((x < toward) == (x > 0) ? 1 : -1)));
}

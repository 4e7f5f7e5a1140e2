// A 64-bit loop whose length differs widely between neighbours, with no local size given.
kernel void collatz(global ushort* lengths) {
  ushort steps = 0;
  for (ulong value = get_global_id(0) + 1; value != 1; steps++)
    value = value % 2 == 0 ? value / 2 : 3 * value + 1;
  lengths[get_global_id(0)] = steps;
}

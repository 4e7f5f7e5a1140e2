kernel void missing_argument() {
  if (ID == 0)
    printf(OR("%d %d\n", "%d\n"), 1); // FAULT: `%d` has no argument
}

kernel void size_as_int() {
  if (ID == 0)
    printf(OR("%d\n", "%lu\n"), get_global_id(0)); // FAULT: wrong length modifier for a 64-bit integer
}

kernel void vector_as_scalar() {
  if (ID == 0)
    printf(OR("%s %f\n", "%s %v2hlf\n"), "pair", (float2)(1)); // FAULT: cannot print a vector of 2
}

kernel void never_reached(int zero) {
  if (zero)
    printf("%s\n", zero);
}

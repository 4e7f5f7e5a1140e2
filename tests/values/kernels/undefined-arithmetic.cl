kernel void sum_of_data(global int* in, global int* out) {
  out[ID] = in[ID] + (INT_MAX - OR(62, 63)); // FAULT: 63 + 2147483585 does not fit
}

kernel void product_with_argument(global int* out, int billion) {
  out[ID] = OR(ID, (long)ID) * billion; // FAULT: 3 * 1000000000 does not fit
}

kernel void product_with_loop_counter(global int* out, int n, int billion) {
  uint sum = 0;
  for (int i = 0; i < n / OR(16, 32); i++)
    sum += i * billion; // FAULT: 3 * 1000000000
  out[ID] = sum;
}

kernel void counter_steps_past_the_end(global int* out, int billion) {
  int steps = 0;
  for (int i = 0; i < OR(INT_MAX, 2 * billion) && steps < 3; i += billion) // FAULT: 2000000000 + 1000000000
    steps++;
  out[ID] = steps;
}

kernel void negated_minimum(global long* out, int zero) {
  long lowest = LONG_MIN + zero + OR(0, 1);
  out[ID] = -lowest; // FAULT: 0 - -9223372036854775808
}

kernel void signed_vector(global int4* in, global int4* out) {
  int4 scale = (int4)(1, 1, OR(1 << 30, 1), 1);
  out[ID] = in[ID] * scale; // FAULT: 2 * 1073741824
}

kernel void unsigned_vectors_and_narrow_types_wrap(global uint4* in, global uint4* out) {
  char small = 127;
  small++;
  out[ID] = in[ID] * 0x7fffffffu + small;
}

kernel void division(global int* in, global int* out) {
  out[ID] = 100 / (in[ID] + OR(-5, 1)); // FAULT: 100 / 0
}

kernel void remainder_by_argument(global uint* out, int zero) {
  out[ID] = 7u % (zero + OR(0, 1)); // FAULT: 7 % 0
}

kernel void guarded_division(global int* out, int zero) { out[ID] = zero != 0 ? ID / zero : 0; }

kernel void vector_division(global int4* in, global int4* out) {
  out[ID] = 9 / (in[ID] + OR(-6, 1)); // FAULT: 9 / 0
}

kernel void quotient_overflows(global int* in, global int* out) {
  out[ID] = (INT_MIN + in[0]) / (in[0] - OR(1, 2)); // FAULT: -2147483648 / -1
}

kernel void cast_of_negative_float(global uint* out) {
  out[ID] = (uint)(ID - OR(1.0f, 0.9f)); // FAULT: the value is -1
}

kernel void cast_at_the_limits(global int* out, int zero) {
  out[ID] = (int)(-0x1p31f + zero) ^ (char)(-128.9f + zero) ^ (int)(OR(0x1p31, 0x1p31 - 0.5) + zero); // FAULT: 2147483648
}

kernel void conversion_rounds_out_of_range(global uchar* out, int zero) {
  out[ID] = OR(convert_uchar_rte, convert_uchar_sat_rte)(255.5f + zero); // FAULT: the value is 256
}

kernel void wide_factor(global int* out, int n) {
  out[ID] = mad24(n << OR(17, 16), 2, 1); // FAULT: 8388608 and 2
}

kernel void clamp_to_nothing(global int* out, int zero) {
  out[ID] = clamp(ID, 0, zero - OR(1, 0)); // FAULT: the lower is 0 and the upper is -1
}

kernel void swapped_edges(global float2* out) {
  out[ID] = smoothstep(OR(2.0f, 0.0f), 1.0f, (float2)(ID)); // FAULT: the lower is 2 and the upper is 1
}

kernel void overflows_of_a_hash_are_one_fault(global int* in, global int* out, int billion) {
  OR(int, uint) hash = in[ID] + billion;
  hash = hash * 31 + billion + billion; // FAULT: overflow
  out[ID] = hash * 33 + in[ID] * hash;
}

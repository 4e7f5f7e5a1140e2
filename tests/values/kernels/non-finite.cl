kernel void only_the_first_operation(global float* out) {
  float ratio = 1.0f / (ID + OR(0, 1)); // FAULT: 1 / 0 is not finite
  out[ID] = sqrt(ratio * 2 - ratio);
}

kernel void built_in(global float4* out) {
  out[ID] = log((float4)(1, 2, OR(-3, 3), 4) * (ID + 1)); // FAULT: log(-3)
}

kernel void hidden_by_a_later_operation(global float* out) {
  float huge = (ID + 2) * OR(3e38f, 1.0f); // FAULT: 2 * 3e+38
  out[ID] = 1 / huge;
}

kernel void narrowing(global float* out) {
  double wide = OR(1e300, 1e30) + ID;
  out[ID] = wide; // FAULT: convert_float(1e+300)
}

kernel void infinite_operand(global float* out) { out[ID] = fmin(as_float(0x7f800000) + ID, 1); }

// 64-bit multiplication modulo the Mersenne prime 2^61 - 1.
#define MODULUS ((1UL << 61) - 1)

ulong multiply(ulong a, ulong b) {
  ulong low = a * b;
  ulong sum = (low & MODULUS) + (mul_hi(a, b) << 3 | low >> 61);
  return sum >= MODULUS ? sum - MODULUS : sum;
}

kernel void modular_power(global const ulong* bases, global const ulong* exponents, global ulong* powers) {
  size_t i = get_global_id(0);
  ulong power = 1, square = bases[i];
  for (ulong bits = exponents[i]; bits != 0; bits >>= 1) {
    if (bits & 1)
      power = multiply(power, square);
    square = multiply(square, square);
  }
  powers[i] = power;
}

// A five-point stencil on doubles, which leaves the border alone.
kernel void relax(global const double* in, global double* out, int side) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x == 0 || y == 0 || x == side - 1 || y == side - 1)
    return;
  int i = y * side + x;
  out[i] = 0.25 * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
}

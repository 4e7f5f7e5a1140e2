/* `in` holds zeros, which no proof can know. */
#define KERNEL(name) kernel void name(global const int* in, global int* out)
#define ID get_global_id(0)

KERNEL(update) { out[ID] += in[ID]; }
KERNEL(copy) { out[ID] = in[ID]; }
KERNEL(scatter) { out[(ID ^ 5) + in[ID]] = ID; }
KERNEL(sparse_scatter) {
  if (ID % 3)
    out[ID + in[ID]] = ID;
}
KERNEL(scatter_and_read) {
  out[ID + in[ID]] = 1;
  out[ID + in[ID]] += ID;
}
KERNEL(stencil) {
  const size_t i = ID + in[ID], pitch = 1023;
  if (i % 2 && i >= pitch && i + pitch < get_global_size(0))
    out[i] = out[i - 1] + out[i + 1] + out[i - pitch] + out[i + pitch];
}
KERNEL(random_readers) {
  const uint i = ID + in[ID], other = i * (i + 1) / 2 * 2654435761u % get_global_size(0);
  if (i % 2)
    out[i] = out[i - 1] + out[other & ~1];
}
KERNEL(copy_half) {
  if (ID < get_global_size(0) / 2)
    out[ID] = in[ID];
}
KERNEL(copy_even) {
  if (ID % 2 == 0)
    out[ID] = in[ID];
}
KERNEL(copy_some) {
  if (ID % 2 == 0 || ID * ID / 1000003 % 2)
    out[ID] = in[ID];
}
KERNEL(read) {
  if (ID < get_global_size(0) / 2 && ID % 1936 < 1920 && out[ID & ~1])
    printf("not zero\n");
}

constant sampler_t unguarded = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
constant sampler_t clamping = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void image_write(write_only image2d_t target) {
  write_imagef(target, (int2)(ID % 8, ID / 8 + OR(1, 0)), 1); // FAULT: y is 8, but that dimension of `target` has 8
}

kernel void image_read_without_sampler(read_only image2d_t picture, global float4* out) {
  out[ID] = read_imagef(picture, (int2)(ID % 8 - OR(1, 0), 0)); // FAULT: x is -1
}

kernel void image_read_without_addressing(read_only image2d_t picture, global float4* out) {
  out[ID] = read_imagef(picture, OR(unguarded, clamping), (float2)(ID + 0.5f, 0)); // FAULT: x is 8.5
}

kernel void past_an_svm_block(global int* shared) {
  shared[ID - OR(0, 1)] = 1; // FAULT: write past the end of buffer `shared`
}

kernel void null_argument(global int* null, global int* out) {
  out[ID] = OR(true, null) ? null[ID] : 0; // FAULT: argument `null` was set to NULL
}

kernel void pointer_never_set(global int* out, int zero) {
  global int* target OR(, = out);
  if (zero)
    target = out + 1;
  target[ID] = 1; // FAULT: write through a null pointer
}

kernel void refused_zero_is_no_second_fault(global int* in, global int* out) {
  out[ID] = 100 / in[ID + OR(200, 1)]; // FAULT: read past the end of buffer `in`
}

kernel void refused_store_is_no_second_fault(global int* out, int zero) {
  int values[2];
  values[zero + OR(2, 0)] = 1; // FAULT: write past the end of private array `values`
  out[ID] = values[zero] ? ID : 2;
}

kernel void row_pointer(global int* out) {
  local int rows[5][8];
  rows[LID / 8][LID % 8] = LID;
  barrier(CLK_LOCAL_MEM_FENCE);
  local int* row = rows[LID / 8];
  out[ID] = row[OR(LID % 8 + 1, 7)]; // FAULT: element 8, but `row` has 8
}

typedef struct {
  int items[4], count;
} Stack;

kernel void pointer_to_a_member(global int* out, int zero) {
  Stack stack = {{0}, 0};
  for (int *item = stack.items, i = zero; i < OR(5, 4); ++i, ++item)
    *item = i; // FAULT: element 4, but the array has 4
  out[ID] = stack.count;
}

kernel void whole_array_through_its_first_row(global int* out, int zero) {
  int rows[4][4];
  int *first = rows[0], *taken = &rows[zero][0];
  for (int i = 0; i < 16; ++i)
    first[i] = i;
  out[ID] = taken[ID % 16];
}

kernel void vector_subscript(global int* out) {
  int4 values = (int4)(1, 2, 3, ID);
  out[ID] = values[ID % OR(5, 4)]; // FAULT: element 4
}

kernel void pointer_outlives_its_variable(global int* out) {
  int one = 1 OR(, ; int twice);
  int* chosen = &one;
  if (ID % 2) {
    OR(int, ) twice = 2 * ID;
    chosen = &twice;
  }
  out[ID] = *chosen; // FAULT: the scope of `twice` has ended
}

kernel void array_of_pointers(global int* out, int zero) {
  local int first[32], second[32];
  local int* both[2] = {first, second};
  first[LID] = second[LID] = LID;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[ID] = both[zero][LID + OR(1, 0)]; // FAULT: past the end of local array `first`
}

kernel void stencil_is_one_fault(global int* in, global int* out) {
  int i = ID + OR(0, 9), sum = in[i - 9]; // FAULT: read before the start of buffer `in`
  sum += in[i - 8] + in[i - 7];
  sum += in[i - 1];
  out[ID] = sum;
}

kernel void copy_into_two_rows(global int* in, global int* out, int zero) {
  local int rows[4][16];
  event_t copy = async_work_group_copy(rows[zero + 2], in, 32, 0);
  wait_group_events(1, &copy);
  out[ID] = rows[3][LID / 2];
}

typedef struct {
  uchar r, g, b;
} rgb3;

kernel void struct_named_like_a_vector(global rgb3* in, global int* out) {
  out[ID] = in[ID + OR(300, 0)].g; // FAULT: past the end of buffer `in`
}

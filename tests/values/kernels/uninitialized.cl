#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

kernel void branch(global int* in, global int* out) {
  int best OR(, = 0);
  if (in[ID] > 5)
    best = in[ID];
  if (best > 9) // FAULT: a branch depends on uninitialised variable `best`
    out[ID] = best;
}

kernel void address(global int* in, global int* out) {
  int index OR(, = 0);
  out[ID] = in[index - OR(1, 0)]; // FAULT: an address depends on uninitialised variable `index`
}

kernel void printed() {
  float2 pair OR(, = 0);
  pair.x = 1;
  if (ID == 0)
    printf("%v2hlf\n", pair); // FAULT: printf prints a value from uninitialised variable `pair`
}

kernel void unset_again_in_each_iteration(global int* out, int n) {
  for (int i = 0; i < n / 32; i++) {
    int value;
    if (i == 0 || OR(false, true))
      value = 1;
    if (value == 1) // FAULT: variable `value`
      out[ID] = i;
  }
}

static int sign_of(int value) {
  if (value > 0)
    return 1;
  if (value < OR(0, 1))
    return -1;
}

kernel void missing_return(global int* out) {
  out[ID] = sign_of(ID); // FAULT: result of `sign_of()`
}

kernel void through_built_ins(global float* out) {
  float angle OR(, = 1);
  out[ID] = fmax(sin(angle), 0.5f); // FAULT: results that come from uninitialised variable `angle`
}

kernel void unset_divisor_is_one_fault(global int* out) {
  int divisor OR(, = 1);
  out[ID] = 10 / divisor; // FAULT: variable `divisor`
}

kernel void array_filled_too_short(global int* out, int zero) {
  int sums[40];
  for (int i = 0; i < OR(39, 40); i++)
    sums[i] = i;
  out[ID] = sums[(ID + zero) % 40]; // FAULT: variable `sums`
}

typedef struct {
  char kind;
  int size;
  float weight;
} Item;

static void describe(Item* item) {
  item->kind = 1;
  OR(item->weight, item->size) = 2;
}

kernel void member_through_local_memory(global int* out) {
  local Item items[32];
  Item item;
  describe(&item);
  items[LID] = item;
  SYNC;
  Item other = items[31 - LID];
  if (other.size > other.kind) // FAULT: variable `item`
    out[ID] = 1;
}

kernel void member_through_a_buffer(global Item* scratch, global int* out) {
  Item item;
  describe(&item);
  scratch[ID] = item;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (scratch[ID ^ 1].size) // FAULT: a branch depends on uninitialised
    out[ID] = 1;
}

kernel void local_argument_half_filled(global int* out, local int* tile) {
  if (LID < OR(16, 32))
    tile[LID] = ID;
  SYNC;
  out[ID] = tile[31 - LID] + 1; // FAULT: local memory `tile`
}

kernel void halo_left_out(global int* out) {
  local int row[34];
  for (int i = LID; i < OR(33, 34); i += get_local_size(0))
    row[i] = i;
  SYNC;
  out[ID] = row[LID] + row[LID + 2]; // FAULT: local memory `row`
}

kernel void left_over_from_another_group(global int* out) {
  local int flag;
  if (LID == 0 && OR(get_group_id(0) == 0, true))
    flag = 1;
  SYNC;
  if (flag) // FAULT: local memory `flag`
    out[ID] = 1;
}

kernel void one_of_two_arrays(global int* out, int zero) {
  local int first[32], second[32];
  first[LID] = 1;
  OR(, second[LID] = 2);
  SYNC;
  local int* chosen = zero ? first : second;
  out[ID] = chosen[LID]; // FAULT: local memory `second`
}

kernel void through_a_reduction(global int* out) {
  int share OR(, = 0);
  if (LID != 7)
    share = 1;
  out[ID] = work_group_reduce_add(share); // FAULT: variable `share`
}

kernel void computed_component(global float4* out) {
  float4 point OR(, = 0);
  point.xyz = ID;
  out[ID] = point * 2; // FAULT: variable `point`
}

kernel void flags_never_cleared(global int* out) {
  int flags OR(, = 0);
  flags |= 2;
  if (flags & 1) // FAULT: variable `flags`
    out[ID] = 1;
}

#define FOUR_TIMES(statement) statement statement statement statement

kernel void many_stores(global int* out) {
  int value OR(, = 0);
  FOUR_TIMES(FOUR_TIMES(FOUR_TIMES(out[ID] = value + 1;))) // FAULT: variable `value`
}

kernel void spare_component(global float4* out) {
  float4 point;
  point.xyz = ID;
  out[ID] = point;
}

kernel void overwritten_before_the_end(global int* out) {
  int junk;
  out[ID] = junk + 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[ID ^ 1] = 0;
}

kernel void masked_and_shifted_away(global int* out, int zero) {
  uint word, bits, junk;
  ((uchar*)&word)[zero] = ID;
  for (int i = 0; i < 32; i++)
    bits = (bits & ~(1u << i)) | (ID >> i & 1) << i;
  out[ID] = (word & 0xff) + (word << 24) + bits + junk * zero + bitselect(junk, 1u, ~0u + zero);
}

kernel void discarded_after_built_ins(global float* out, local float* tile) {
  if (LID < 16)
    tile[LID] = 1;
  SYNC;
  float value = tan(tile[LID]) + (int)(tile[LID] - 1e10f * (LID >= 16));
  out[ID] = select(0.0f, value, LID < 16);
}

kernel void written_through_a_stored_pointer(global int* out, int zero) {
  int first, second;
  int* targets[2] = {&first, &second};
  *targets[zero] = 1;
  *targets[zero + 1] = 2;
  out[ID] = first + second;
}

kernel void copied_asynchronously(global int* in, global int* out, local int* tile) {
  event_t copy = async_work_group_copy(tile, in, OR(31, 32), 0);
  wait_group_events(1, &copy);
  out[ID] = tile[LID]; // FAULT: local memory `tile`
}

kernel void pixel(write_only image2d_t target) {
  float4 colour OR(, = 0);
  colour += ID;
  write_imagef(target, (int2)(ID % 8, ID / 8), colour); // FAULT: a pixel is written
}

typedef struct {
  char tag;
  int total;
} Tally;

kernel void member_of_a_stored_struct(global Tally* out) {
  Tally tally;
  tally.tag = 1;
  tally.total OR(+=, =) ID;
  out[ID] = tally; // FAULT: variable `tally`
}

kernel void reloaded_from_a_complete_buffer(global int* in, global int* out) {
  int best OR(, = 0);
  if (ID > 5)
    best = ID;
  in[ID] = best;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (in[ID ^ 1] > 9) // FAULT: a branch depends on uninitialised variable `best`
    out[ID] = 1;
}

kernel void reloaded_at_once(global int* in, global int* out, int zero) {
  int sum OR(, = 0);
  in[ID] = sum + ID;
  out[ID] = 2 * in[ID + zero]; // FAULT: variable `sum`
}

kernel void overwritten_before_it_is_reloaded(global int* in, global int* out, int zero) {
  int spare;
  in[ID] = spare;
  in[ID + zero] = 1;
  if (in[ID + 2 * zero])
    out[ID] = 1;
}

// Last, since an error of the host's excuses all later launches from the same line.
kernel void new_svm_block(global int* shared, global int* out) {
  if (ID < OR(63, 64))
    shared[ID - 1] = ID;
  if (shared[ID - 1] > 0) // FAULT: bytes of buffer `shared`
    out[ID] = 1;
}

kernel void vector_store(global int* out) {
  *(global int2*)(out + 2 * ID + OR(1, 2)) = 1; // FAULT: byte 4 of `out`, but the type needs a multiple of 8
}

kernel void word_among_bytes(global uchar* in, global int* out) {
  out[ID] = *(global int*)(in + ID * OR(3, 4)); // FAULT: byte 3 of `in`
}

kernel void private_bytes(global int* out, int zero) {
  uchar bytes[16] __attribute__((aligned(4))) = {0};
  out[ID] = *(int*)(bytes + zero + OR(2, 4)); // FAULT: byte 2 of `bytes`
}

kernel void atomic(global char* in) {
  atomic_inc((global int*)(in + OR(2, 4))); // FAULT: byte 2 of `in`
}

typedef struct __attribute__((packed)) {
  char tag;
  int value;
} Packed;

kernel void packed_and_vloadn(global Packed* in, global int* out) {
  out[ID] = in[ID].value ^ vload4(0, (global int*)in + ID).y;
}

kernel void vloadn_in_a_private_array(global int* out, int zero) {
  int values[7] = {1, 2, 3, 4, 5, 6, 7};
  vstore2((int2)(8, 9), 0, values + zero + 3);
  out[ID] = vload4(0, values + 1).y + vload2(0, &values[zero + 3]).x;
}

typedef struct {
  int tag, value;
} Record;

kernel void struct_copy(global uchar* in, global Record* out) {
  out[ID] = *(global Record*)(in + 8 * ID + OR(2, 4)); // FAULT: byte 2 of `in`
}

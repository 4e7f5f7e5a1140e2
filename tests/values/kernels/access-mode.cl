kernel void write(global int* source, global int* sink) {
  OR(source, sink)[ID] = 1; // FAULT: write to read-only buffer `source`
}

kernel void update(global int* sink) {
  sink[ID] OR(+=, =) 1; // FAULT: read of write-only buffer `sink`
}

kernel void chosen_at_run_time(global int* source, global int* in, int zero) {
  global int* counter = zero == OR(0, 1) ? source : in;
  atomic_inc(counter); // FAULT: `source` was created with CL_MEM_READ_ONLY
}

typedef struct {
  int values[4];
} Four;

kernel void whole_struct(global Four* sink, global Four* source) {
  OR(((global Four*)source), sink)[ID] = (Four){{ID}}; // FAULT: write to read-only
}

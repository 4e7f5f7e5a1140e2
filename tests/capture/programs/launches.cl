#ifndef STEP
#define STEP 1
#endif

kernel void advance(global int* data) { data[get_global_id(0)] += STEP; }

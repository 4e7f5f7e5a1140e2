kernel void root_of_square(global int* roots) {
  float x = get_global_id(0);
  roots[get_global_id(0)] = round(sqrt(pow(x, 2.0f)));
}

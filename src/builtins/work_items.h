#pragma once

#include "definitions.h"

static inline uint localLinearId(void) {
  return (__clarify_local_id(2) * __clarify_local_size(1) + __clarify_local_id(1)) * __clarify_local_size(0) +
         __clarify_local_id(0);
}

static inline uint groupSize(void) {
  return __clarify_local_size(0) * __clarify_local_size(1) * __clarify_local_size(2);
}

static inline uint enqueuedGroupSize(void) {
  return __clarify_enqueued_local_size(0) * __clarify_enqueued_local_size(1) * __clarify_enqueued_local_size(2);
}

/* The operations that the built-in library leaves to the compiler's back end, which knows them by name.
 *
 * Everything else in the library is ordinary code: it is inlined into the kernel, checked and vectorised with it. So
 * it may branch, loop, index constant tables, and use LLVM's atomic instructions and element-wise intrinsics. */
#pragma once

#define PURE __attribute__((const))
#define CONVERGENT __attribute__((convergent))

/* Work-items. `dimension` is the constant 0, 1 or 2. */
PURE uint __clarify_work_dim(void);
PURE ulong __clarify_global_id(uint dimension);
PURE ulong __clarify_global_size(uint dimension);
PURE ulong __clarify_global_offset(uint dimension);
PURE ulong __clarify_local_id(uint dimension);
PURE ulong __clarify_local_size(uint dimension);
PURE ulong __clarify_enqueued_local_size(uint dimension);
PURE ulong __clarify_group_id(uint dimension);
PURE ulong __clarify_num_groups(uint dimension);

/* A work-group barrier. All work-items must give the same `flags` and `agreement`, which a group function uses for
 * those of its own arguments that must be the same throughout the group. */
CONVERGENT void __clarify_barrier(uint flags, ulong agreement);
/* The same for a function that the whole group must call, but that orders nothing. Only the check makes it wait. */
CONVERGENT void __clarify_meet(uint flags, ulong agreement);

/* Local memory for group functions: see group_scratch.h. Never checked. */
PURE local ulong* __clarify_group_scratch(void);

/* A sub-group is each run of so many consecutive local linear ids, a power of two up to 64, and runs in lock-step. */
PURE uint __clarify_sub_group_size(void);
CONVERGENT void __clarify_sub_group_barrier(uint flags, uint agreement);
/* Bit i is set if the sub-group's work-item i is active here and its `predicate` holds. */
CONVERGENT ulong __clarify_sub_group_ballot(bool predicate);
/* The `value` of the sub-group's work-item `source` modulo its size; unspecified if that one is not active here. */
CONVERGENT uint __clarify_sub_group_shuffle(uint value, uint source);

/* For the check of asynchronous copies: around a copy's accesses, and after waiting for an event. The end is given the
 * beginning's result, and gives the copy's event. `stride` is that of the global side, in elements. */
ulong __clarify_begin_copy(void);
ulong __clarify_end_copy(ulong begun, const local void* localEnd, const global void* globalEnd, bool toLocal,
                         ulong count, ulong elementBytes, ulong stride, ulong event);
void __clarify_await_copies(ulong event);

/* Where the address in a generic pointer lies. */
PURE bool __clarify_is_local(ulong address);
PURE bool __clarify_is_private(ulong address);

/* `image` points at an ImageView. The order and type are constants of the launch, as is a sampler argument. Accesses
 * through the data pointer are never checked: the library keeps them inside the image, whatever the coordinates. */
struct ImageView;
PURE global uchar* __clarify_image_data(constant struct ImageView* image);
PURE uint __clarify_image_channel_order(constant struct ImageView* image);
PURE uint __clarify_image_channel_type(constant struct ImageView* image);

/* A const function whose name starts with __clarify_math_ and whose operands and result are scalars is element-wise.
 * The vectoriser calls it on vectors of 2, 4, 8 or 16 elements under the same name plus ".v<count>", and
 * lowerVectorMath turns both forms into calls of SLEEF. */

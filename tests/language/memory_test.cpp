#include "language/element_wise.hpp"

#include <gmock/gmock.h>

namespace clarify::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(Memory, WorkItemsWriteDifferentComponentsOfOneVector) {
  EXPECT_THAT(run(R"(kernel void k(global int4* out) {
      global int4* p = out + get_global_id(0) / 3;
      switch (get_global_id(0) % 3) {
      case 0: p->wx = (int2)(7); break;
      case 1: p->y += 7; break;
      case 2: (*p)[get_global_id(0) % 3] = 7;
      }
    })",
                  256, "", {.global = {192}}),
              Each(7));
}

TEST(Memory, SwizzlesReadBeforeTheyWrite) {
  EXPECT_THAT(run(R"(kernel void k(global int4* out) {
      out[0] = (int4)(1, 2, 3, 4);
      out[0].xy = out[0].yx;
      out[1].wzyx = out[0];
      ((global int3*)out)[1].hi.x = out[0].zzw.y * 10;
    })",
                  8),
              ElementsAre(2, 1, 3, 4, 4, 3, 30, 2));
}

TEST(Memory, ALiteralMayRearrangeTheVectorThatItIsStoredIn) {
  EXPECT_THAT(run(R"(kernel void k(global int4* out) {
      local int4 shared;
      shared = (int4)(1, 2, 3, 4);
      *out = shared * 10;
      shared = (int4)(shared.yx, out->xy);
      *out = shared;
    })",
                  4),
              ElementsAre(2, 1, 10, 20));
}

TEST(Memory, VectorAccessesTouchOnlyTheirElements) {
  EXPECT_THAT(run<std::uint16_t>(R"(kernel void k(global ushort* out) {
      vstore3((ushort3)(1, 2, 3), 0, out + 1);
      vstorea_half3((float3)(1, 2, -2), 2, (global half*)out);
      vstore_half2_rtp(vload_half2(4, (global half*)out) + 1e-5f, 0, (global half*)out + 5);
    })",
                                 12),
              ElementsAre(0, 1, 2, 3, 0, 0x3c01, 0x4001, 0, 0x3c00, 0x4000, 0xc000, 0));
}

TEST(Memory, AsynchronousCopiesGoBothWays) {
  EXPECT_THAT(run(R"(kernel void k(global int* out) {
      local int tile[5];
      out[get_local_id(0) * 2] = get_local_id(0) + 1;
      barrier(CLK_GLOBAL_MEM_FENCE);
      event_t events[2] = {0, 0};
      events[0] = async_work_group_strided_copy(tile, out, 5, 2, events[1]);
      wait_group_events(1, events);
      events[1] = async_work_group_copy(out + 10, tile, 5, 0);
      wait_group_events(1, events + 1);
    })",
                  15, "", {.global = {3}, .local = {3}}),
              ElementsAre(1, 0, 2, 0, 3, 0, 0, 0, 0, 0, 1, 2, 3, 0, 0));
}

TEST(Memory, AtomicsRespectSignAndWidth) {
  EXPECT_THAT(run<std::int64_t>(R"(kernel void k(global long* out) {
      const long i = get_global_id(0);
      atom_add(out, i << 32);
      atom_min(out + 1, 50 - i);
      atom_max((global ulong*)out + 2, (ulong)(50 - i));
      global atomic_long* counter = (global atomic_long*)out + 3;
      long seen = atomic_load_explicit(counter, memory_order_relaxed);
      while (!atomic_compare_exchange_weak(counter, &seen, seen + 2)) {}
      atomic_dec((global int*)(out + 4));
    })",
                                5, "-cl-std=CL3.0", {.global = {100}}),
              ElementsAre(4950L << 32, -49, -1, 200, 0xffffff9c));
}

TEST(Memory, AGenericPointerKnowsItsAddressSpace) {
  EXPECT_THAT(run(R"(
    int where(int* p) { return (to_global(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_private(p) != 0); }
    kernel void k(global int* out) {
      local int shared;
      int own;
      vstore4((int4)(where(out), where(&shared), where(&own), get_fence((int*)&shared)), 0, (int*)out);
    })",
                  4, "-cl-std=CL3.0"),
              ElementsAre(1, 2, 4, 1));
}

TEST(Memory, ProgramScopeVariablesKeepTheirValuesBetweenKernels) {
  const Device device;
  const Program program = device.build(R"(
      int counts[3] = {10, 20, 30};
      struct { char tag; global int* middle; } view = {1, counts + 1};
      kernel void bump() { static int calls; *view.middle += ++calls; }
      kernel void get(global int* out) { *out = counts[1] + view.tag; })",
                                       "-cl-std=CL2.0");
  const auto out = device.allocate<int>(1);
  device.launch(program.kernel("bump"), {.global = {1}});
  device.launch(program.kernel("bump"), {.global = {1}});
  device.launch(program.kernel("get"), {.global = {1}}, out);
  EXPECT_THAT(device.read(out), ElementsAre(24));
}

} // namespace
} // namespace clarify::test

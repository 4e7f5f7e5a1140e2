#include "backend/table.hpp"
#include "support/device.hpp"

#include <gtest/gtest.h>

#include <sys/mman.h>

#include <algorithm>

namespace clarify::test {
namespace {

class Vectorizer : public testing::Test {
protected:
  /// Runs `body` for `count` work-items, with `uint i`, and gives what it left in `out`. `in` counts up from 0.
  std::vector<int> run(const std::string& body, int count = 100, int inputs = 100) {
    const Program program = device.build("kernel void k(global const int* in, global int* out, int n) {"
                                         "  uint i = get_global_id(0);\n" +
                                         body + "}");
    auto out = device.upload(std::vector(count, -1));
    device.launch(program.kernel("k"), {.global = {static_cast<std::size_t>(count)}},
                  device.upload(table(inputs, identity)), out, count);
    return device.read(out);
  }

  Device device;
};

TEST_F(Vectorizer, UnsignedIndexWrapsOnlyInAnIdleLane) {
  EXPECT_EQ(run("if (i > 2) out[i] = in[i - 3];"), table(100, [](int i) { return i > 2 ? i - 3 : -1; }));
}

TEST_F(Vectorizer, NarrowIndexWrapsWithinAGang) {
  EXPECT_EQ(run("out[i] = in[(uchar)(i + 250)];", 100, 256), table(100, [](int i) { return (i + 250) % 256; }));
}

TEST_F(Vectorizer, LikelyStridesThatDoNotHold) {
  EXPECT_EQ(run("out[i] = in[clamp((int)i - 5, 0, n - 20)] * 1000 + in[(i + 37) % n] + in[i / (n / 9)];"),
            table(100, [](int i) { return std::clamp(i - 5, 0, 80) * 1000 + (i + 37) % 100 + i / 11; }));
}

TEST_F(Vectorizer, RecordsOfEachLengthAreTransposed) {
  for (const int length : {2, 3, 4, 5, 8, 12, 16, 20})
    EXPECT_EQ(
        run("const int L = " + std::to_string(length) +
                "; int s = 0;"
                "for (int k = 0; k < L; k++) s += in[i * L + k] * (k + 1); out[i] = s;",
            37, 37 * length),
        table(37,
              [&](int i) { return length * (length + 1) / 2 * i * length + (length - 1) * length * (length + 1) / 3; }))
        << length;
}

TEST_F(Vectorizer, EachWorkItemWalksAlongItsOwnRow) {
  for (const int length : {1, 7, 8, 9, 29}) {
    const std::string rows = "int length = n / 37, sum = 0; if (i >= 37) return;";
    EXPECT_EQ(run(rows + "for (int k = 0; k < length; k++) out[i * length + k] = sum += in[i * length + k];",
                  37 * length, 37 * length),
              table(37 * length, [&](int i) { return (i % length + 1) * (2 * i - i % length) / 2; }))
        << length;
  }
}

TEST_F(Vectorizer, DivisionByASharedValueIsExactAroundEachMultiple) {
  const Program program = device.build(R"(
    kernel void k(global const uint* x, global uint* out, uint d) {
      size_t i = get_global_id(0);
      out[3 * i] = x[i] / d;
      out[3 * i + 1] = (int)x[i] % -(int)(d | 2);
      out[3 * i + 2] = (ushort)x[i] / (ushort)(d | 1);
    })");
  for (const cl_uint d : {1U, 3U, 7U, 49U, 641U, 65'535U, 1'000'003U, 0x7fff'fff5U, 0xffff'fff1U}) {
    const auto x = table<cl_uint>(999, [&](int i) { return (~0U / d) * std::uint64_t(i / 3) / 332 * d + i % 3 - 1; });
    auto out = device.allocate<cl_uint>(3 * x.size());
    device.launch(program.kernel("k"), {.global = {x.size()}}, device.upload(x), out, d);
    EXPECT_EQ(device.read(out),
              table<cl_uint>(3 * 999,
                             [&](int i) -> cl_uint {
                               const cl_uint value = x[i / 3];
                               return i % 3 == 0   ? value / d
                                      : i % 3 == 1 ? static_cast<int>(value) % -static_cast<int>(d | 2)
                                                   : static_cast<cl_ushort>(value) / static_cast<cl_ushort>(d | 1);
                             }))
        << d;
  }
}

TEST_F(Vectorizer, StridedStoresLeaveTheGapsAlone) {
  EXPECT_EQ(run("if (3 * i < n) out[3 * i] = i;"), table(100, [](int i) { return i % 3 == 0 ? i / 3 : -1; }));
}

TEST_F(Vectorizer, IdleLanesDoNotDivideByZero) {
  EXPECT_EQ(run("long d = in[i] % 3; if (d != 0) out[i] = 600L / d;"),
            table(100, [](int i) { return i % 3 ? 600 / (i % 3) : -1; }));
}

TEST_F(Vectorizer, LanesLeaveNestedLoopsAtDifferentTimesAndPlaces) {
  const auto expected = [](int i) {
    for (int a = 1; a < 8; ++a)
      for (int b = 1; b <= a; ++b)
        if (a * b == i)
          return a * 10 + b;
    return 0;
  };
  EXPECT_EQ(run("for (int a = 1; a < 8; a++) for (int b = 1; b <= a; b++)"
                "  if (a * b == in[i]) { out[i] = a * 10 + b; return; }"
                "out[i] = 0;"),
            table(100, expected));
}

TEST_F(Vectorizer, IrreducibleLoop) {
  EXPECT_EQ(run("int s = 0, k = in[i] % 5; if (i & 1) goto middle;"
                "top: s += 10; middle: s += 1; if (k-- > 0) goto top; out[i] = s;"),
            table(100, [](int i) { return 11 * (i % 5) + (i % 2 ? 1 : 11); }));
}

TEST_F(Vectorizer, MaskedLoadStaysBeforeALaterScatter) {
  EXPECT_EQ(run("int a[2] = {1, 14}, h = 5;"
                "if (i >= 3) { h = a[n % 2]; a[in[i] & 1] = 50; } else { h = n / 7; }"
                "out[i] = h * 10000 + a[0] * 100 + a[1];"),
            table(100, [](int i) { return i < 3   ? 140114
                                          : i % 2 ? 10150
                                                  : 15014; }));
}

TEST_F(Vectorizer, LoneLaneOfATruncatingStoreWritesOneByte) {
  const Program program = device.build(R"(
    kernel void k(global const int* in, global char* out) {
      out[get_local_id(0)] = 1u << in[get_local_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
    })");
  for (const std::size_t count : {5, 9, 17}) {
    auto out = device.upload(std::vector<char>(32, 7));
    device.launch(program.kernel("k"), {.global = {count}, .local = {count}}, device.upload(std::vector(32, 2)), out);
    EXPECT_EQ(device.read(out), table<char>(32, [&](std::size_t i) { return i < count ? 4 : 7; }));
  }
}

TEST_F(Vectorizer, AtomicCounterGivesEachWorkItemItsOwnTicket) {
  std::vector<int> tickets = run("if (i % 3 == 1) out[i] = atomic_add(out, 2);");
  EXPECT_EQ(tickets[0], 65);
  std::erase(tickets, -1);
  std::ranges::sort(tickets);
  EXPECT_EQ(tickets, table(33, [](int i) { return 2 * i + 1; }));
}

TEST_F(Vectorizer, TailNeverTouchesThePageAfterLentMemory) {
  constexpr std::size_t page = 4096;
  constexpr int count = 3 * 21;
  auto* pages = static_cast<char*>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + page, page, PROT_NONE), 0);
  int* lent = reinterpret_cast<int*>(pages + page) - count;
  std::ranges::copy(table(count, identity), lent);
  const Memory in = clCreateBuffer(device.context(), CL_MEM_USE_HOST_PTR, count * sizeof(int), lent, nullptr);
  auto out = device.allocate<int>(21);
  const Program program = device.build("kernel void k(global const int* in, global int* out) {"
                                       "  int i = get_global_id(0); out[i] = in[3 * i + 2] + in[42 + i]; }");
  device.launch(program.kernel("k"), {.global = {21}}, in, out);
  EXPECT_EQ(device.read(out), table(21, [](int i) { return 4 * i + 44; }));
}

TEST_F(Vectorizer, VariantsFollowTheArgumentsOfEachLaunch) {
  const Program program = device.build("kernel void k(global int* a, global int* b, int step) {"
                                       "  int i = get_global_id(0) * step; a[i] = 1; b[i] = 2; a[i] += 10; }");
  const Kernel kernel = program.kernel("k");
  for (const int step : {1, 2, 1, 3})
    for (const bool same : {false, true}) {
      auto a = device.upload(std::vector(60, 0));
      auto b = device.upload(std::vector(60, 0));
      device.launch(kernel, {.global = {20}}, a, same ? a : b, step);
      EXPECT_EQ(device.read(a), table(60, [&](int i) { return i % step || i >= 20 * step ? 0 : same ? 12 : 11; }));
    }
}

TEST_F(Vectorizer, SmallTablesOfEachSizeAndType) {
  for (const int size : {4, 16, 32, 48, 64, 128, 256})
    for (const int inputs : {size + 3, 300}) {
      const auto index = [&](int i) { return i * 37 % 256 & (size - 1); };
      EXPECT_EQ(run("uint j = in[i % 7] * 0 + (i * 37 % 256 & " + std::to_string(size - 1) +
                        "); if (i % 5) out[i] = in[j + 3] + 1000 * ((global const uchar*)in)[j] +"
                        "                       ((global const ushort*)in)[j + n - 99];",
                    100, inputs),
                table(100, [&](int i) {
                  const int j = index(i);
                  return i % 5 ? j + 3 + 1000 * (j % 4 ? 0 : j / 4) + (j % 2 ? (j + 1) / 2 : 0) : -1;
                }));
    }
}

TEST_F(Vectorizer, TableThatIsShorterThanItsIndexAllows) {
  EXPECT_EQ(run("uchar j = in[i] * 7; out[i] = j >= 9 && j < 109 ? in[j - 9] : -2;"), table(100, [](int i) {
              const int j = i * 7 % 256;
              return j >= 9 && j < 109 ? j - 9 : -2;
            }));
}

TEST_F(Vectorizer, LoopsOfALoneWorkItem) {
  const Program program = device.build("kernel void k(global const int* in, global int* out, int n) {"
                                       "  int first = get_global_id(0) * n;"
                                       "  for (int j = first; j < first + n; ++j) out[j] = 3 * in[j];"
                                       "  for (int j = 0; j < n; ++j) out[first + j] += in[j & 1] + in[(uchar)j]; }");
  auto out = device.allocate<int>(900);
  device.launch(program.kernel("k"), {.global = {3}, .local = {1}}, device.upload(table(900, identity)), out, 300);
  EXPECT_EQ(device.read(out), table(900, [](int i) { return 3 * i + i % 2 + i % 300 % 256; }));
}

TEST_F(Vectorizer, IdsBeyondThirtyTwoBits) {
  constexpr std::size_t offset = (std::size_t{1} << 32) - 7;
  const Program program = device.build("kernel void k(global ulong* out) {"
                                       "  out[get_global_id(0) - get_global_offset(0)] = get_global_id(0); }");
  auto out = device.allocate<cl_ulong>(40);
  device.launch(program.kernel("k"), {.global = {40}, .offset = {offset}}, out);
  EXPECT_EQ(device.read(out), table<cl_ulong>(40, [](int i) { return offset + i; }));
}

TEST_F(Vectorizer, HugeKernelIsRightAsADraft) {
  std::string body = "int s = 0;";
  for (int k = 0; k < 500; ++k)
    body += "if (in[i] > " + std::to_string(k) + ") s += in[" + std::to_string(k) + "];";
  EXPECT_EQ(run(body + "out[i] = s;", 500, 500), table(500, [](int i) { return i * (i - 1) / 2; }));
}

TEST(Profiling, FirstLaunchStartsAfterItIsSubmittedAndBeforeItEnds) {
  const Device device(CL_QUEUE_PROFILING_ENABLE);
  const Kernel kernel = device.build("kernel void k() {}").kernel("k");
  cl_event handle = nullptr;
  const std::size_t one = 1;
  check(clEnqueueNDRangeKernel(device.queue(), kernel, 1, nullptr, &one, nullptr, 0, nullptr, &handle), "launch");
  const Event event = handle;
  device.finish();
  std::vector<cl_ulong> times;
  for (const cl_profiling_info name :
       {CL_PROFILING_COMMAND_SUBMIT, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END})
    check(clGetEventProfilingInfo(event, name, sizeof(cl_ulong), &times.emplace_back(), nullptr), "profiling");
  EXPECT_TRUE(std::ranges::is_sorted(times));
}

} // namespace
} // namespace clarify::test

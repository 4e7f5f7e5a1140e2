// The vendor here is our own device, running a kernel that spells out what another compiler might have made.
#include "diagnose/commands.hpp"

#include <gtest/gtest.h>

#include <random>

namespace clarify::diagnose::test {
namespace {

constexpr std::size_t items = 1024;

std::vector<float> randomFloats(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<float> values(items);
  for (float& value : values)
    value = 0.5F + static_cast<float>(random() >> 8) * 0x1p-24F;
  return values;
}

struct Case {
  const char* name;
  Kind kind;
  const char* type; ///< Of the results.
  const char* ours; ///< Statements that set `r` from `x` and `y`, which lie between 0.5 and 1.5.
  const char* theirs;
  const char* options = "";
};

std::string kernelOf(const char* type, const char* body) {
  return std::string("#define OFF(v, n) as_float(as_int(v) + (n))\n#define T ") + type + R"(
    kernel void k(global const float* xs, global const float* ys, global T* out) {
      int i = get_global_id(0);
      float x = xs[i], y = ys[i];
      T r = 0;
      )" +
         body + "; out[i] = r; }";
}

constexpr const char* fast = "-cl-fast-relaxed-math";
constexpr const char* dotProduct = "for (int j = 0; j < 1024; ++j) r += xs[j] * ys[(i + j) % 1024]";

const Case cases[] = {
    {"OtherProductFused", Kind::Latitude, "float", "float z = x * 1.0001f; r = x * y - z * y",
     "float z = x * 1.0001f; r = fma(-z, y, x * y)"},
    {"FusedAcrossStatements", Kind::Latitude, "float", "float p = x * y; r = p - x * y", "r = 0"},
    {"FusedDoubles", Kind::Latitude, "double", "double a = x / 3.0, p = a * a; r = a * a - p", "r = 0"},
    {"EqualityTurns", Kind::Latitude, "int", "float p = x * y; r = x * y - p == 0", "r = 1"},
    {"LongSumUnfused", Kind::Latitude, "float", "for (int j = 0; j < 1024; ++j) r += (xs[j] - 1) * ys[(i + j) % 1024]",
     "for (int j = 0; j < 1024; ++j) { float p = (xs[j] - 1) * ys[(i + j) % 1024]; r += p; }"},
    {"BuiltInAtItsBound", Kind::Latitude, "float", "r = pow(x, y) - 1", "r = OFF(pow(x, y), 16) - 1"},
    {"BiasAddsUp", Kind::Latitude, "float", "r = 1; for (int j = 0; j < 1024; ++j) r *= exp(xs[j] * 0.001f)",
     "r = 1; for (int j = 0; j < 1024; ++j) r *= OFF(exp(xs[j] * 0.001f), 3)"},
    {"QuotientTruncates", Kind::Latitude, "int", "r = 3.0f * i / 3.0f", "r = i ? OFF(3.0f * i / 3.0f, -1) : 0"},
    {"Chaos", Kind::Latitude, "float", "r = x; for (int j = 0; j < 99; ++j) r = sin(6 * exp(r))",
     "r = x; for (int j = 0; j < 99; ++j) r = sin(6 * OFF(exp(r), 1))"},
    {"LoopUntilUnchanged", Kind::Latitude, "int",
     "float s = 1, t = 0; for (; fabs(s - t) > 1.3e-7f; ++r) { t = s; s = (s + x / s) / 2; }",
     "float s = 1, t = 0; for (; fabs(s - t) > 1.3e-7f && r < 9; ++r) { t = s; s = (s + OFF(x / s, 2)) / 2; }"},
    {"Reciprocal", Kind::Latitude, "float", "float p = x * y; r = 1 / (x * y - p)", "r = INFINITY"},
    {"DenormalsFlushed", Kind::Latitude, "float", "r = x * 1e-20f; r *= 1e-20f; r *= 1e30f", "r = 0"},
    {"DenormalsKept", Kind::Latitude, "float", "r = x * 1e-20f; r *= 1e-20f; r *= 1e30f", "r = x * 1e-10f",
     "-cl-denorms-are-zero"},
    {"NanPayload", Kind::Latitude, "int", "r = as_int(sqrt(-x))", "r = 0x7fffffff"},
    {"MaximumOfNan", Kind::Latitude, "float", "r = max(sqrt(-x), y)", "r = i % 2 ? NAN : y"},
    {"MaximumOfZeros", Kind::Latitude, "int", "r = signbit(fmax(x * -0.0f, 0.0f))",
     "r = !signbit(fmax(x * -0.0f, 0.0f))"},
    {"HalfFunction", Kind::Latitude, "float", "r = half_exp(x)", "r = OFF(exp(x), 8192)"},
    {"NativeFunction", Kind::Latitude, "float", "r = native_sin(x * 3)", "r = sin(x * 3) + 0x1p-11f"},
    {"HalvesAsFloats", Kind::Latitude, "float", "half h = x; h = h + (half)y; r = h - (half)y", "r = (half)x"},
    {"Reassociated", Kind::Latitude, "float", "r = (x + 1e5f) - 1e5f", "r = x", fast},
    {"RelaxedSine", Kind::Latitude, "float", "r = sin(x * 3)", "r = sin(x * 3) + 0x1p-11f", fast},
    {"RelaxedExponential", Kind::Latitude, "float", "r = exp(x)", "r = exp(x) * 1.0003f", fast},
    {"StepAtNan", Kind::Latitude, "float", "r = step(sqrt(-x), INFINITY * y)", "r = 0"},
    {"TermsOverflow", Kind::Latitude, "float", "r = dot((float2)(x, y) * 1e30f, (float2)(1e30f, -1e30f))", "r = NAN"},
    {"ReductionOrder", Kind::Latitude, "float", "r = work_group_reduce_add(x - y)",
     "for (int j = 15; j >= 0; --j) r += xs[i / 16 * 16 + j] - ys[i / 16 * 16 + j]", "-cl-std=CL2.0"},
    {"LogarithmOfZero", Kind::Latitude, "int", "r = ilogb(x - x)", "r = ilogb(x - x) == INT_MIN ? -INT_MAX : INT_MIN"},

    {"NativeFunctionFarOff", Kind::NotChecked, "float", "r = native_exp(x)", "r = exp(x) * 1.5f"},
    {"OverflowWidened", Kind::NotChecked, "long", "int n = 0x40000000 + i; r = n * 4", "r = (0x40000000L + i) * 4"},
    {"OverflowHasTheOtherSign", Kind::NotChecked, "int", "int s = i * 1103515245 + 12345; r = s < 0 ? 1 : s / 65536",
     "r = (i * 1103515245u + 12345) / 65536"},
    {"OverflowInAStruct", Kind::NotChecked, "int", "struct { int s; } g = {i}; g.s *= 1103515245; r = g.s / 65536",
     "r = i * 1103515245u / 65536"},
    {"OverflowInALoop", Kind::NotChecked, "int", "for (int j = 1; j > 0; j += j) ++r", "r = 40"},
    {"NanTestUnderFiniteMath", Kind::NotChecked, "int", "r = isnan(x / (y - ys[i]))", "r = 1", fast},
    {"PrivateAlignment", Kind::NotChecked, "int", "int a[2]; r = (size_t)a & 31", "r = 3"},
    {"CompilersMacro", Kind::NotChecked, "int", "r = FP_ILOGBNAN", "r = ~FP_ILOGBNAN"},
    {"FileName", Kind::NotChecked, "int", "r = sizeof(__FILE__)", "r = 999"},
    {"ValueOfAChosenFlag", Kind::NotChecked, "int", "r = get_global_id(0) == 0 ? CLK_ADDRESS_CLAMP : 1", "r = 999"},
    {"ValueOfAFlag", Kind::NotChecked, "int", "r = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR", "r = 999"},
    {"Addresses", Kind::NotChecked, "long", "r = (long)xs", "r = 1"},

    {"OneInteger", Kind::Wrong, "int", "r = i * 3", "r = i * 3 + (i == 700)"},
    {"OneIntegerAmongOverflows", Kind::Wrong, "int", "r = i * 1103515245 % 1000",
     "r = (int)(i * 1103515245u) % 1000 + (i == 700)"},
    {"OneIntegerFromFloats", Kind::Wrong, "int", "r = exp(x) * 10", "r = (int)(exp(x) * 10) + (i == 700)"},
    {"OneFloatAmongLastBits", Kind::Wrong, "float", "r = pow(x, y) + sin(x) * y",
     "r = (OFF(pow(x, y), 9) + sin(x) * y) * (i == 700 ? 1.001f : 1)"},
    {"OneLongSum", Kind::Wrong, "float", dotProduct,
     "for (int j = 0; j < 1024; ++j) r += xs[j] * ys[(i + j) % 1024]; r *= i == 700 ? 1.001f : 1"},
    {"OneFastFloat", Kind::Wrong, "float", "r = x * y + x / y", "r = (x * y + x / y) * (i == 700 ? 1.001f : 1)", fast},
    {"OneDoubleAsFloat", Kind::Wrong, "double", "r = sqrt((double)x)", "r = i == 700 ? sqrt(x) : sqrt((double)x)"},
    {"OneNan", Kind::Wrong, "float", "r = x / y", "r = i == 700 ? NAN : x / y"},
    {"ExactProductTruncates", Kind::Wrong, "int", "r = i * 0.5f + 1", "r = i * 0.5f + 1 - (i == 700)"},
    {"ReassociatedWithoutLeave", Kind::Wrong, "float", "r = i == 700 ? (x + 1e5f) - 1e5f : x", "r = x"},
};

class Latitude : public testing::TestWithParam<Case> {};

TEST_P(Latitude, IsToldFromAWrongResult) {
  const Case& each = GetParam();
  const std::string type = each.type;
  const Launching launching = Launching(items)
                                  .buffer(randomFloats(1))
                                  .buffer(randomFloats(2))
                                  .buffer(std::vector<int>(type == "double" || type == "long" ? 2 * items : items));
  const std::string theirOptions = std::string(each.options).starts_with("-cl-std") ? each.options : "";
  const Judgement judgement = judged(launching.of(kernelOf(each.type, each.ours), each.options),
                                     outputsOf(launching.of(kernelOf(each.type, each.theirs), theirOptions)));
  ASSERT_EQ(judgement.kind, each.kind) << judgement.reason << judgement.wrong.size();
  if (each.kind == Kind::Wrong)
    EXPECT_EQ(judgement.findings.back().differences.at(0).pattern, "element 700");
}

INSTANTIATE_TEST_SUITE_P(, Latitude, testing::ValuesIn(cases), [](const auto& info) { return info.param.name; });

Judgement judgedUnion(const std::string& members, const std::string& theirs) {
  const Launching launching = Launching(items).buffer(randomFloats(1)).buffer(std::vector<float>(2 * items));
  const auto storing = [&](const std::string& value) {
    return launching.of("typedef union { struct { float re, im; }; " + members + R"(; } Complex;
      kernel void k(global const float* xs, global Complex* out) {
        float x = xs[get_global_id(0)], p = x * x;
        out[get_global_id(0)] = (Complex){{)" +
                        value + ", x}}; }");
  };
  return judged(storing("p - x * x * 1.00001f + p * 0"), outputsOf(storing(theirs)));
}

TEST(Unions, TheirFloatsHaveLatitude) {
  const char* fused = "fma(-p, 1.00001f, fma(x, x, -p) + p) + fma(x, x, -p)";
  EXPECT_EQ(judgedUnion("float parts[2]", fused).kind, Kind::Latitude);
  EXPECT_EQ(judgedUnion("long bits", fused).kind, Kind::Latitude);
  EXPECT_EQ(judgedUnion("float parts[2]", "x").findings.back().differences.at(0).samples.at(0).position, "[0].re");
}

TEST(Casts, PaddingStoredThroughOneIsNotHeldAgainstTheDriver) {
  for (const std::string store : {"*(global S*)out = *(global S*)in", "*(global int3*)out = *(global int3*)in",
                                  "vstorea_half3((float3)(1), 1, (global half*)out)"}) {
    const Command command =
        Launching(1, 1)
            .buffer(std::vector<int>(4))
            .buffer(std::vector<int>(4))
            .of("typedef struct { int a, b, c; char d; } S; kernel void k(global char* out, global char* in) {" +
                store + "; }");
    capture::End end = outputsOf(command);
    tamper<char>(end, 1, [](auto& bytes) { bytes[15] ^= 1; });
    EXPECT_NE(judged(command, end).kind, Kind::Wrong) << store;
  }
}

TEST(Choices, TheOrderOfAtomicsExcusesOnlyWhatItReaches) {
  const Command command =
      Launching(64)
          .buffer(std::vector<int>(64))
          .buffer(std::vector<int>(1))
          .of("kernel void k(global int* kept, global int* count) { kept[atomic_inc(count)] = get_global_id(0); }");
  capture::End end = outputsOf(command);
  tamper<int>(end, 1, [](auto& kept) { std::ranges::reverse(kept); });
  EXPECT_EQ(judged(command, end).kind, Kind::Latitude);
  tamper<int>(end, 2, [](auto& count) { --count[0]; });
  EXPECT_EQ(judged(command, end).kind, Kind::Wrong);
}

TEST(Choices, TheOrderOfAtomicsReachesThroughBranchesAndLocalMemory) {
  const Command command = Launching(64).buffer(std::vector<int>(4)).of(R"(kernel void k(global int* winners) {
    local int count, winner;
    if (get_local_id(0) == 0) count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (atomic_inc(&count) == 0) winner = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) winners[get_group_id(0)] = winner;
  })");
  capture::End end = outputsOf(command);
  tamper<int>(end, 1, [](auto& winners) { winners[2] = 7; });
  EXPECT_EQ(judged(command, end).kind, Kind::Latitude);
}

TEST(Choices, ALocalSizeThatTheDriverChoseExcusesOnlyWhatItChanges) {
  const char* source = R"(kernel void k(global int* sizes, global int* ids) {
    size_t i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    sizes[i] = get_local_size(0);
    ids[i] = i;
  })";
  const auto inGroups = [&](std::optional<std::uint64_t> size) {
    return Launching(24, size).buffer(std::vector<int>(24)).buffer(std::vector<int>(24)).of(source);
  };
  capture::End end = outputsOf(inGroups(3));
  EXPECT_EQ(judged(inGroups(std::nullopt), end).kind, Kind::Latitude);
  EXPECT_EQ(judged(inGroups(8), end).kind, Kind::Wrong);
  tamper<int>(end, 2, [](auto& ids) { ids[5] = 0; });
  EXPECT_EQ(judged(inGroups(std::nullopt), end).kind, Kind::Wrong);
}

Judgement judgedSampling(const std::string& sampler, const std::string& ours, const std::string& theirs) {
  const Launching launching =
      Launching(32)
          .buffer(randomFloats(3), capture::Image{CL_MEM_OBJECT_IMAGE2D, CL_R, CL_FLOAT, 4, {32, 32, 1}})
          .buffer(std::vector<float>(32));
  const auto reading = [&](const std::string& x) {
    return launching.of("constant sampler_t s = CLK_ADDRESS_CLAMP_TO_EDGE | " + sampler + R"(;
      kernel void k(read_only image2d_t image, global float* out) {
        int i = get_global_id(0);
        out[i] = read_imagef(image, s, (float2)()" +
                        x + ", 0.52f)).x; }");
  };
  return judged(reading(ours), outputsOf(reading(theirs)));
}

TEST(Images, CoordinatesHaveLatitudeOnlyWhereHardwareRounds) {
  const std::string normalized = "CLK_FILTER_NEAREST | CLK_NORMALIZED_COORDS_TRUE";
  EXPECT_EQ(judgedSampling("CLK_FILTER_LINEAR", "i * 0.77f", "rint(i * 0.77f * 256) / 256").kind, Kind::Latitude);
  EXPECT_EQ(judgedSampling("CLK_FILTER_LINEAR", "i * 0.77f", "i * 0.77f + 0.5f").kind, Kind::Wrong);
  EXPECT_EQ(judgedSampling(normalized, "i * 0x1p-5f", "i * 0x1p-5f - 1e-6f").kind, Kind::Latitude);
  EXPECT_EQ(judgedSampling(normalized, "(i + 0.5f) * 0x1p-5f", "(i - 0.5f) * 0x1p-5f").kind, Kind::Wrong);
  EXPECT_EQ(judgedSampling("CLK_FILTER_NEAREST", "i", "i - 1").kind, Kind::Wrong);
}

TEST(Images, ALinearFilterMayRoundItsWeights) {
  const Launching launching =
      Launching(16)
          .buffer(std::vector<float>{2, 0, 0, 2}, capture::Image{CL_MEM_OBJECT_IMAGE2D, CL_R, CL_FLOAT, 4, {2, 2, 1}})
          .buffer(std::vector<float>(16));
  const auto readingTheSaddle = [&](const std::string& error) {
    return launching.of(R"(constant sampler_t s = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
      kernel void k(read_only image2d_t image, global float* out) {
        out[get_global_id(0)] = read_imagef(image, s, (float2)(1)).x + )" +
                        error + "; }");
  };
  EXPECT_NE(judged(readingTheSaddle("0"), outputsOf(readingTheSaddle("0x1p-7f"))).kind, Kind::Wrong);
  EXPECT_EQ(judged(readingTheSaddle("0"), outputsOf(readingTheSaddle("0.5f"))).kind, Kind::Wrong);
}

TEST(Images, AChannelMayBeRoundedByUpToSixTenthsOfAStep) {
  const Launching launching = Launching(16).buffer(
      std::vector<cl_uchar>(16), capture::Image{CL_MEM_OBJECT_IMAGE2D, CL_R, CL_UNORM_INT8, 1, {16, 1, 1}});
  const auto writing = [&](const std::string& fraction) {
    return launching.of("kernel void k(write_only image2d_t image) { int i = get_global_id(0);"
                        "write_imagef(image, (int2)(i, 0), (float4)((i + " +
                        fraction + ") / 255)); }");
  };
  EXPECT_EQ(judged(writing("0.59f"), outputsOf(writing("0.0f"))).kind, Kind::Latitude);
  EXPECT_EQ(judged(writing("0.9f"), outputsOf(writing("0.0f"))).kind, Kind::Wrong);
}

TEST(Images, AHalfMayBeRoundedTowardsZero) {
  const Launching launching = Launching(16).buffer(
      std::vector<cl_half>(16), capture::Image{CL_MEM_OBJECT_IMAGE2D, CL_R, CL_HALF_FLOAT, 2, {16, 1, 1}});
  const auto writing = [&](const std::string& value) {
    return launching.of("kernel void k(write_only image2d_t image) {"
                        "write_imagef(image, (int2)(get_global_id(0), 0), (float4)(" +
                        value + ")); }");
  };
  EXPECT_EQ(judged(writing("-1e6f"), outputsOf(writing("-65504"))).kind, Kind::Latitude);
  EXPECT_EQ(judged(writing("-1e6f"), outputsOf(writing("65504"))).kind, Kind::Wrong);
}

} // namespace
} // namespace clarify::diagnose::test

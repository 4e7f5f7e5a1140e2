#include "diagnose/commands.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

namespace clarify::diagnose::test {
namespace {

using testing::HasSubstr;

const std::vector<int> zeros(64);

TEST(Judge, ShowsAStructsOwnFieldsAndTheLineThatWroteThem) {
  const Command command =
      Launching(16).buffer(std::vector<int>(16 * 8)).of(R"(typedef struct { char tag; float3 at; } Body;
    kernel void k(global Body* bodies) {
      int i = get_global_id(0);
      bodies[i].tag = -i;
      bodies[i].at = (float3)(i, 0.5f, 2);
    })");
  capture::End end = outputsOf(command);
  tamper<int>(end, 1, [](auto& words) { words[1] = words[7] = 99; });
  EXPECT_EQ(judged(command, end).kind, Kind::Agrees) << "padding";

  tamper<float>(end, 1, [](auto& words) { words[14 * 8 + 5] = words[15 * 8 + 5] = 0.75F; });
  const Judgement judgement = judged(command, end);
  ASSERT_EQ(judgement.kind, Kind::Wrong);
  const report::Finding& finding = judgement.findings.back();
  EXPECT_EQ(finding.locations.at(0).line, 5U);
  EXPECT_THAT(finding.detail, HasSubstr("(14,0,0)"));
  const report::Difference& difference = finding.differences.at(0);
  EXPECT_EQ(difference.elementType, "Body");
  EXPECT_EQ(difference.pattern, "the last 2 elements, only in .at.y");
  const auto& [position, expected, actual] = difference.samples.at(0);
  EXPECT_EQ(position + " " + expected + " " + actual, "[14].at.y 0.5 0.75");
}

TEST(Judge, SeesFloatsInABufferOfBytes) {
  const Command command = Launching(64).buffer(zeros).of(
      "kernel void k(global uchar* bytes) { *(global float*)(bytes + 4 * get_global_id(0)) = 1.5f; }");
  capture::End end = outputsOf(command);
  tamper<float>(end, 1, [](auto& values) { values[3] = 2; });
  EXPECT_EQ(judged(command, end).findings.at(0).differences.at(0).samples.at(0).expected, "1.5");
}

TEST(Judge, DoesNotCompareWhatIsUninitialised) {
  const Command command = Launching(16).buffer(zeros).of(
      "kernel void k(global int* out) { int i = get_global_id(0), unset; out[i] = unset; out[16 + i] = 1; }");
  capture::End end = outputsOf(command);
  tamper<int>(end, 1, [](auto& values) { values[3] = 77; });
  EXPECT_EQ(judged(command, end).kind, Kind::Agrees);
  tamper<int>(end, 1, [](auto& values) { values[19] = 77; });
  EXPECT_EQ(judged(command, end).kind, Kind::Wrong);
}

TEST(Judge, AnErrorAcquitsTheDriverOfWhatItTaints) {
  const Launching launching = Launching(64).buffer(zeros);
  const Command sound = launching.of("kernel void k(global int* p) { p[get_global_id(0)] += 1; }");
  capture::End wrong = outputsOf(sound);
  tamper<int>(wrong, 1, [](auto& values) { values[0] = 9; });
  Judge judge;
  EXPECT_EQ(judge.replay(launching.of("kernel void k(global int* p) { p[0] += get_global_id(0); }")).kind,
            Kind::ProgramFault);
  judge.replay(sound);
  EXPECT_EQ(judge.compare(wrong).kind, Kind::ProgramFault);
  EXPECT_EQ(judged(sound, wrong).kind, Kind::Wrong);
}

TEST(Judge, AWarningRaisesDoubtOnlyIfItCanExplainTheDifference) {
  const auto kindOf = [](const std::string& body) {
    const Command command = Launching(16).buffer(zeros).buffer(zeros).of(
        "kernel void k(global int* p, global int* q) { int i = get_local_id(0);" + body + "}");
    capture::End end = outputsOf(command);
    tamper<int>(end, 1, [](auto& values) { values[20] += 5; });
    const Judgement judgement = judged(command, end);
    EXPECT_EQ(judgement.findings.at(0).severity, report::Severity::Warning);
    return judgement.kind;
  };
  EXPECT_EQ(kindOf("p[i] = i; barrier(CLK_LOCAL_MEM_FENCE); p[16 + i] = p[15 - i];"), Kind::NotChecked);
  const std::string unfenced = "q[i] = i; barrier(CLK_LOCAL_MEM_FENCE); int other = q[15 - i]; q[16 + i] = other;";
  EXPECT_EQ(kindOf(unfenced + "p[16 + i] = other;"), Kind::NotChecked);
  EXPECT_EQ(kindOf(unfenced + "p[16 + i] = i;"), Kind::Wrong);
  EXPECT_EQ(kindOf("local int t[16]; t[i] = i; barrier(CLK_GLOBAL_MEM_FENCE); p[16 + i] = t[15 - i];"),
            Kind::NotChecked);
  EXPECT_EQ(kindOf("p[16 + i] = (i + 9) * 0x40000001;"), Kind::Wrong);
}

TEST(Judge, AnErrorThatFollowsFromTheDriversIsANote) {
  const Command first = Launching(64).buffer(zeros).of("kernel void k(global int* p) { p[get_global_id(0)] = 0; }");
  const std::vector<int> garbage(64, 1000);
  Judge judge;
  judge.replay(first);
  ASSERT_EQ(judge.compare({.after = {{1, contentsOf(garbage)}}}).kind, Kind::Wrong);
  const Judgement& later =
      judge.replay(Launching(1, 1).buffer(garbage).of("kernel void k(global int* p) { p[p[0]] = 1; }"));
  EXPECT_EQ(later.findings.at(0).severity, report::Severity::Note);
}

TEST(Judge, FollowsPointersInSharedVirtualMemory) {
  constexpr std::uint64_t address = 0x7000'0000'0000;
  Command command = Launching(1, 1)
                        .buffer(std::vector<std::uint64_t>{address + 16, 0, 41})
                        .of("typedef struct Node { global long* value; global long* same; } Node;"
                            "kernel void k(global Node* node) { ++*node->value; node->same = node->value; }",
                            "-cl-std=CL2.0");
  command.memory[1].svmAddress = address;
  EXPECT_EQ(
      judged(command, {.after = {{1, contentsOf(std::vector<std::uint64_t>{address + 16, address + 16, 42})}}}).kind,
      Kind::Agrees);
}

TEST(Judge, AllowsAFillToRoundButNotToTruncate) {
  const std::array<float, 4> color{100.55F / 255, 100.9F / 255, 0, 1};
  Command fill =
      Launching(1)
          .buffer(std::vector<cl_uchar>(4), capture::Image{CL_MEM_OBJECT_IMAGE2D, CL_RGBA, CL_UNORM_INT8, 4, {1, 1, 1}})
          .of("");
  fill.begin.work = capture::Transfer{.kind = capture::Transfer::Kind::Fill,
                                      .destination = {.memory = 1},
                                      .region = {1, 1, 1},
                                      .pattern = {reinterpret_cast<const char*>(color.data()), sizeof color}};
  const auto kindOf = [&](const std::vector<cl_uchar>& pixel) {
    return judged(fill, {.after = {{1, contentsOf(pixel)}}}).kind;
  };
  EXPECT_EQ(kindOf({101, 101, 0, 255}), Kind::Agrees);
  EXPECT_EQ(kindOf({100, 101, 0, 255}), Kind::Latitude);
  EXPECT_EQ(kindOf({101, 100, 0, 255}), Kind::Wrong);
}

std::string refusalOf(const Command& command) {
  const Judgement judgement = Judge().replay(command);
  EXPECT_EQ(judgement.kind, Kind::NotChecked);
  return judgement.reason;
}

TEST(StrangersCapture, ReadsNoFile) {
  const std::filesystem::path folder = std::getenv("CLARIFY_CACHE_DIR");
  const std::string header = folder / "value.h";
  std::ofstream(header) << "#define VALUE 5\n";
  const Launching launching = Launching(1, 1).buffer(zeros);
  const std::string kernel = "\nkernel void k(global int* p) { *p = VALUE; }";
  EXPECT_THAT(refusalOf(launching.of("#include \"" + header + '"' + kernel)), HasSubstr("not found"));
  EXPECT_THAT(refusalOf(launching.of("#include <value.h>" + kernel, "-I " + folder.string())), HasSubstr("not found"));
  EXPECT_THAT(refusalOf(launching.of(kernel, "-include " + header)), HasSubstr("is not a build option"));
  EXPECT_THAT(refusalOf(launching.of("constant char bytes[] = {\n#embed \"" + header + "\"\n};")),
              HasSubstr("not found"));
  EXPECT_EQ(
      Judge().replay(launching.of("#include <value.h>" + kernel, "", {{"value.h", header, "#define VALUE 6"}})).kind,
      Kind::Agrees);
}

TEST(StrangersCapture, PassesNoOptionToClang) {
  for (const char* options : {"-Xclang -load -Xclang none.so", "-fplugin=none.so", "-o none", "-mllvm -debug", "@none"})
    EXPECT_THAT(refusalOf(Launching(1, 1).of("kernel void k() {}", options)), HasSubstr("is not a build option"));
}

TEST(StrangersCapture, RunsNoNativeCode) {
  for (const char* source : {
           R"(kernel void k() { __asm__("nop"); })",
           R"(__asm__("nop"); kernel void k() {})",
           "int getpid(void); kernel void k() { getpid(); }",
           R"(int f(void) __asm__("getpid"); kernel void k() { f(); })",
           R"(void f(void) __asm__("llvm.x86.sse2.pause"); kernel void k() { f(); })",
           R"(void f(long*) __asm__("llvm.stackrestore.p0"); kernel void k() { f(0); })",
           R"(int _Z15get_image_width14ocl_image2d_ro(constant int*);
              kernel void k() { _Z15get_image_width14ocl_image2d_ro(0); })",
           "extern constant int environ; kernel void k() { printf(\"%d\", environ); }",
       })
    EXPECT_THAT(refusalOf(Launching(1, 1).of(source)), HasSubstr("does not build")) << source;
}

TEST(StrangersCapture, StaysInItsBuffers) {
  for (const char* source : {
           "kernel void k(global int* p) { p[1L << 40] = 1; }",
           "kernel void k(global int* p) { *(global int*)(0x10000L + p[0]) = 1; }",
           "kernel void k(global int* p) { __builtin_memset(p, 1, (1L << 20) + p[0]); }",
           "constant int t[2] = {1, 2}; __attribute__((nodebug)) int f(long i) { return t[i]; }"
           "kernel void k(global int* p) { *p = f((1L << 40) + *p); }",
       })
    EXPECT_NE(Judge().replay(Launching(1, 1).buffer(zeros).of(source)).kind, Kind::Agrees) << source;
}

TEST(StrangersCapture, GivesNoArgumentThatDoesNotSuit) {
  using ArgumentKind = capture::Argument::Kind;
  const char* pointer = "kernel void k(global int* p) { *p = 1; }";
  EXPECT_THAT(refusalOf(Launching(1, 1).argument({.value = "AAAAAAAA"}).of(pointer)), HasSubstr("does not suit"));
  EXPECT_THAT(refusalOf(Launching(1, 1).of(pointer)), HasSubstr("other parameters"));
  EXPECT_THAT(refusalOf(Launching(1, 1).argument({.value = std::string(9999, 'A')}).of("kernel void k(int n) {}")),
              HasSubstr("does not suit"));
  EXPECT_THAT(refusalOf(Launching(1, 1)
                            .argument({.kind = ArgumentKind::Local, .sizeBytes = UINT64_MAX})
                            .of("kernel void k(local int* p) {}")),
              HasSubstr("more local memory"));
  EXPECT_THAT(refusalOf(Launching(1, 0).of("kernel void k() {}")), HasSubstr("not valid"));
  const capture::Image narrow{CL_MEM_OBJECT_IMAGE2D, CL_RGBA, CL_FLOAT, 1, {16, 16, 1}};
  EXPECT_THAT(refusalOf(Launching(1, 1).buffer(zeros, narrow).of("kernel void k(read_only image2d_t i) {}")),
              HasSubstr("format"));
}

} // namespace
} // namespace clarify::diagnose::test

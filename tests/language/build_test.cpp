#include "compiler/language_support.hpp"
#include "language/element_wise.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

namespace clarify::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

std::string storing(const std::string& expression) {
  return "kernel void k(global int* out) { *out = " + expression + "; }";
}

std::string repeated(const std::string& text, int count) {
  std::string result;
  while (count-- > 0)
    result += text;
  return result;
}

class Build : public testing::Test {
protected:
  Program create(const std::string& source) const {
    const char* text = source.data();
    const std::size_t length = source.size();
    return {clCreateProgramWithSource(device.context(), 1, &text, &length, nullptr)};
  }

  int valueOf(const Program& program) const {
    const auto out = device.allocate<int>(1);
    device.launch(program.kernel("k"), {.global = {1}}, out);
    return device.read(out)[0];
  }

  int valueOf(const std::string& source, const std::string& options = "") const {
    const Program program = create(source);
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr), CL_SUCCESS) << program.buildLog();
    return valueOf(program);
  }

  std::string errorOf(const std::string& source, const char* options = "",
                      cl_int status = CL_BUILD_PROGRAM_FAILURE) const {
    const Program program = create(source);
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr), status);
    return program.buildLog();
  }

  Program compile(const std::string& source) const {
    const Program header = create("inline int twice(int x) { return 2 * x; }");
    const cl_program headerHandle = header;
    const char* name = "lib/twice.h";
    Program program = create("#include \"lib/twice.h\"\n" + source);
    check(clCompileProgram(program, 0, nullptr, "", 1, &headerHandle, &name, nullptr, nullptr), "clCompileProgram");
    return program;
  }

  Program link(const std::vector<cl_program>& inputs, const char* options, cl_int expected = CL_SUCCESS) const {
    cl_int status = CL_SUCCESS;
    Program program{
        clLinkProgram(device.context(), 0, nullptr, options, inputs.size(), inputs.data(), nullptr, nullptr, &status)};
    EXPECT_EQ(status, expected);
    return program;
  }

  Device device;
};

TEST_F(Build, TakesSourceAsEditorsSaveIt) {
  EXPECT_EQ(
      valueOf("\xEF\xBB\xBF// caf\xE9\r\n#define N \\\r\n 4\r\n\xEF\xBB\xBF" + storing("N + __LINE__") + "\x1A\0"s,
              "-Werror"),
      8);
  EXPECT_THAT(errorOf("\xFF\xFEk\0"s), HasSubstr("UTF-16"));
}

TEST_F(Build, TakesOptionsAsPeopleWriteThem) {
  EXPECT_EQ(
      valueOf(storing("A + B + C + sizeof D"), "-D A=\"1 + 2\"\n-DB\t-DC='a' -DD=\\\"four\\\" -cl-nv-verbose -O3"),
      106);
  EXPECT_EQ(valueOf(storing("N"), "-cl-nv-arch sm_50 -g -s \"my kernel.cl\" -DN=7"), 7);

  const std::filesystem::path folder = std::filesystem::path(std::getenv("CLARIFY_CACHE_DIR")) / "my headers";
  std::filesystem::create_directories(folder);
  for (const int value : {1, 2}) {
    std::ofstream(folder / "n.h") << "#define N " << value;
    EXPECT_EQ(valueOf("#include <n.h>\n" + storing("N"), "-I \"" + folder.string() + '"'), value);
  }
}

TEST_F(Build, NamesABadOption) {
  EXPECT_THAT(errorOf("", "-cl-fast-math", CL_INVALID_BUILD_OPTIONS), HasSubstr("'-cl-fast-math' is not"));
  EXPECT_THAT(errorOf("", "-cl-std=CL4.0", CL_INVALID_BUILD_OPTIONS), HasSubstr("CL4.0 is not one of"));
  EXPECT_THAT(errorOf("", "-I \"a", CL_INVALID_BUILD_OPTIONS), HasSubstr("never closed"));
  EXPECT_THAT(errorOf("", "-D", CL_INVALID_BUILD_OPTIONS), HasSubstr("no value"));
}

TEST_F(Build, DefinesTheMacrosOfWhatIsAdvertised) {
  std::string sum = "__OPENCL_C_VERSION__ + __FAST_RELAXED_MATH__";
  for (const language::NamedVersion& extension : language::extensions)
    sum += " + " + std::string(extension.name);
  for (const language::NamedVersion& feature : language::features)
    sum += " + " + std::string(feature.name);
  EXPECT_EQ(valueOf(storing(sum), "-cl-std=CL3.0 -cl-fast-relaxed-math"),
            301 + language::extensions.size() + language::features.size());
  EXPECT_EQ(valueOf(storing("__OPENCL_C_VERSION__")), 120);
}

TEST_F(Build, AcceptsWhatOlderCompilersDid) {
  EXPECT_EQ(valueOf(R"(
      inline int one() { return 1; }
      inline __attribute__((noinline)) int two() { return 2; }
      constant int unused[] = {1};
      inline kernel void k(global int* out) { global uint2* other = out; other->x = one() + two(); })"),
            3);
  EXPECT_EQ(valueOf("static int f() { return 4; }" + storing("f()"), "-cl-std=CL1.1"), 4);
  EXPECT_EQ(valueOf("int f(register int x) { half h = x; return h; }" + storing("f(5)"), "-Werror"), 5);
}

TEST_F(Build, FunctionsMayBeDefinedAfterTheirUseButOnlyOnce) {
  EXPECT_EQ(
      valueOf("int f(); int h() { return 4; } static int g() { return h(); }" + storing("f()") +
              "__attribute__((noinline)) int f() { return g(); } int missing(); int unused() { return missing(); }"),
      4);
  EXPECT_THAT(errorOf("int f() { return 1; } int f() { return 2; }"), HasSubstr("redefinition"));
}

TEST_F(Build, AnOverloadOfABuiltInHidesNoOther) {
  EXPECT_EQ(valueOf("int __attribute__((overloadable)) dot(int a, int b) { return 100; }" +
                    storing("dot(1, 1) + dot(2.0f, 3.0f)")),
            106);
}

TEST_F(Build, AKernelMayHaveTheNameOfABuiltInThatItCalls) {
  EXPECT_EQ(valueOf("kernel void dot(global int* out) { *out = dot(2.0f, 3.0f); }"
                    "kernel void k(global int* out) { dot(out); }"),
            6);
}

TEST_F(Build, FlushesDenormalsOnlyWhenAsked) {
  const auto doubled = [&](const char* options) {
    const auto bits = device.upload<int>({64});
    device.launch(device.build("kernel void k(global float* p) { *p *= 2; }", options).kernel("k"), {.global = {1}},
                  bits);
    return device.read(bits)[0];
  };
  EXPECT_EQ(doubled("-cl-denorms-are-zero"), 0);
  EXPECT_EQ(doubled(""), 128);
}

TEST_F(Build, RefusesWhatTheDeviceCannotRun) {
  EXPECT_THAT(errorOf("int f(int);\n" + storing("f(1)")), HasSubstr(":2:41: error: the function 'f' is not defined"));
  EXPECT_THAT(errorOf("extern constant int n;" + storing("n")), HasSubstr("the variable 'n' is not defined"));
  EXPECT_THAT(errorOf("int g(int); int f(int x) { return g(x); } int g(int x) { return f(x); }" + storing("f(1)")),
              HasSubstr("'f' is recursive"));
  EXPECT_THAT(errorOf("kernel void k() { __asm__(\"nop\"); }"), HasSubstr("inline assembly"));
  EXPECT_THAT(errorOf("__asm__(\"nop\"); kernel void k() {}"), HasSubstr("inline assembly"));
  EXPECT_THAT(errorOf("kernel void k() { int a[1L << 32]; a[0] = 1; }"), HasSubstr("bytes of private variables"));
  EXPECT_THAT(errorOf("constant int t[1L << 32] = {1};" + storing("t[*out]")), HasSubstr("the constant 't' has"));
  EXPECT_THAT(errorOf("kernel void k(read_only pipe int p) { int x; read_pipe(p, &x); }", "-cl-std=CL2.0"),
              HasSubstr("error"));
}

TEST_F(Build, SurvivesSourceThatWouldExhaustClang) {
  EXPECT_THAT(errorOf(storing(repeated("(int)", 100'000) + "1")), HasSubstr("nested too deeply"));
  EXPECT_THAT(errorOf(storing(repeated("*out + ", 100'000) + "1")), HasSubstr("more than 20000 operators"));
  EXPECT_THAT(errorOf("#if " + repeated("(", 3'000'000)), HasSubstr("ran out of stack"));
  EXPECT_THAT(errorOf("#include \"/dev/zero\""), HasSubstr("/dev/zero"));
  EXPECT_EQ(valueOf("constant int table[] = {" + repeated("-1, ", 30'000) + "};" + storing("table[29999]")), -1);
}

TEST_F(Build, LinksObjectsAndLibraries) {
  const Program user = compile("int f(int);" + storing("f(twice(1))"));
  const Program definition = compile("int f(int x) { return twice(x) + 1; }");
  EXPECT_EQ(valueOf(link({user, link({definition}, "-create-library")}, "")), 5);
  link({user}, "", CL_LINK_PROGRAM_FAILURE);
  link({user, definition, definition}, "", CL_LINK_PROGRAM_FAILURE);
  link({user, definition}, "-enable-link-options", CL_INVALID_LINKER_OPTIONS);
}

} // namespace
} // namespace clarify::test

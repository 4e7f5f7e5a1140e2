#include "api/fixture.hpp"

namespace clarify::test {
namespace {

using testing::HasSubstr;

constexpr const char* storeSeven = "kernel void store(global int* p) { *p = 7; }";

class Programs : public ApiTest {
protected:
  Program fromSource(const char* source) {
    return {{clCreateProgramWithSource(device.context(), 1, &source, nullptr, nullptr)}};
  }

  Program fromBinary(const std::string& binary, cl_int* code = nullptr) {
    cl_device_id id = device.id();
    std::size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    return {{clCreateProgramWithBinary(device.context(), 1, &id, &size, &bytes, nullptr, code)}};
  }

  static std::string binaryOf(cl_program program) {
    std::string binary(info<std::size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
    char* target = binary.data();
    check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(char*), &target, nullptr), "clGetProgramInfo");
    return binary;
  }

  static cl_int build(cl_program program, const char* options = nullptr) {
    return clBuildProgram(program, 0, nullptr, options, nullptr, nullptr);
  }

  Program compile(const char* source) {
    Program program = fromSource(source);
    check(clCompileProgram(program, 0, nullptr, nullptr, 0, nullptr, nullptr, nullptr, nullptr), "clCompileProgram");
    return program;
  }

  Program link(const std::vector<cl_program>& inputs, const char* options = nullptr, cl_int* code = nullptr) {
    return {
        {clLinkProgram(device.context(), 0, nullptr, options, inputs.size(), inputs.data(), nullptr, nullptr, code)}};
  }

  int run(const Program& program) {
    auto buffer = device.allocate<int>(1);
    device.launch(program.kernel("store"), {.global = {1}}, buffer);
    return device.read(buffer)[0];
  }
};

TEST_F(Programs, BinaryRunsOnceItIsBuilt) {
  Program program = fromBinary(binaryOf(device.build(storeSeven)));
  EXPECT_EQ(refusal(clCreateKernel, program, "store"), CL_INVALID_PROGRAM_EXECUTABLE);
  ASSERT_EQ(build(program), CL_SUCCESS);
  EXPECT_EQ(run(program), 7);
}

TEST_F(Programs, DamagedOrForeignBinaryIsRefused) {
  const std::string binary = binaryOf(device.build(storeSeven));
  auto isRefused = [&](const std::string& bytes) {
    cl_int code = CL_SUCCESS;
    return fromBinary(bytes, &code).get() == nullptr && code == CL_INVALID_BINARY;
  };
  EXPECT_TRUE(isRefused("\177ELF"));
  EXPECT_TRUE(isRefused(binary + '\0'));
  for (std::size_t position = 0; position < binary.size(); ++position) {
    std::string flipped = binary;
    flipped[position] ^= static_cast<char>(1 << position % 8);
    ASSERT_TRUE(isRefused(flipped)) << position;
    ASSERT_TRUE(position == 0 || isRefused(binary.substr(0, position))) << position;
  }
}

TEST_F(Programs, LibraryLinksFromItsBinary) {
  Program library = fromBinary(binaryOf(link({compile("int seven(void) { return 7; }")}, "-create-library")));
  EXPECT_EQ(info<cl_program_binary_type>(clGetProgramBuildInfo, library, device.id(), CL_PROGRAM_BINARY_TYPE),
            CL_PROGRAM_BINARY_TYPE_LIBRARY);
  Program user = compile("int seven(void); kernel void store(global int* p) { *p = seven(); }");
  EXPECT_EQ(run(link({user, library})), 7);

  cl_int code = CL_SUCCESS;
  EXPECT_THAT(link({user}, nullptr, &code).buildLog(), HasSubstr("seven"));
  EXPECT_EQ(code, CL_LINK_PROGRAM_FAILURE);
}

TEST_F(Programs, RebuildTakesNewOptionsButWaitsForKernelsToGo) {
  Program program = fromSource("kernel void store(global int* p) { *p = VALUE; }");
  EXPECT_EQ(build(program), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_THAT(program.buildLog(), HasSubstr("VALUE"));
  ASSERT_EQ(build(program, "-DVALUE=1"), CL_SUCCESS);
  Kernel kernel = program.kernel("store");
  EXPECT_EQ(build(program, "-DVALUE=2"), CL_INVALID_OPERATION);
  EXPECT_EQ(run(program), 1);
  kernel = {};
  ASSERT_EQ(build(program, "-DVALUE=2"), CL_SUCCESS);
  EXPECT_EQ(run(program), 2);
}

TEST_F(Programs, ArgumentInformationNeedsItsOption) {
  Kernel described = device.build(storeSeven, "-cl-kernel-arg-info").kernel("store");
  EXPECT_EQ(textInfo(clGetKernelArgInfo, described, 0, CL_KERNEL_ARG_TYPE_NAME), "int*");
  EXPECT_EQ(clGetKernelArgInfo(device.build(storeSeven).kernel("store"), 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr),
            CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
}

TEST_F(Programs, SecondBuildKeepsTheWarnings) {
  for (int i = 0; i < 2; ++i)
    EXPECT_THAT(device.build("#warning mind the gap\nkernel void k() {}").buildLog(), HasSubstr("mind the gap"));
}

TEST_F(Programs, LengthsMayCountTheTerminator) {
  const char* parts[] = {"kernel void store(global int* p)\0junk", "{ *p = 7; } junk"};
  const std::size_t lengths[] = {37, 11};
  Program program{{clCreateProgramWithSource(device.context(), 2, parts, lengths, nullptr)}};
  EXPECT_EQ(textInfo(clGetProgramInfo, program, CL_PROGRAM_SOURCE), "kernel void store(global int* p){ *p = 7; }");
}

} // namespace
} // namespace clarify::test

#include "diagnose/reduce/reproducer.hpp"

#include "diagnose/reduce/c_command.hpp"
#include "diagnose/reduce/c_text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clarify::reduce {
namespace {

constexpr const char* opening = R"(/* Shows a bug in an OpenCL driver.
 *
 *     cc repro.c -lOpenCL && ./a.out [PLATFORM]
 *
 * The exit status is 1 if the bug shows, 0 if the driver is right, and 2 if the test cannot run. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
{includes}#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
{sources}
{definitions}
static int wrong;

#define CHECK(call) check(call, __LINE__)
static void check(cl_int status, int line) {{
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "line %d: OpenCL error %d\n", line, status);
  exit(2);
}}
)";

constexpr const char* expectation = R"(
#define EXPECT(value, expected, tolerance) expect(#value, value, expected, tolerance)
static void expect(const char *name, long double value, long double expected, double tolerance) {{
  if (value >= expected - tolerance && value <= expected + tolerance) return;
  if (isnan(value) && isnan(expected)) return;
  printf("%s is %.{0}Lg, but should be %.{0}Lg\n", name, value, expected);
  wrong = 1;
}}
)";

constexpr const char* deviceChoice = R"(
/* The device that had the bug, or else the first. PLATFORM is any part of a platform's name. */
static cl_device_id find_device(const char *wanted) {{
  cl_platform_id platforms[32];
  cl_device_id devices[32], found = NULL;
  cl_uint platform_count = 0, device_count;
  char name[1024];
  clGetPlatformIDs(32, platforms, &platform_count);
  for (cl_uint p = 0; p < platform_count && p < 32; p++) {{
    CHECK(clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof name, name, NULL));
    if (!strstr(name, wanted) || clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 32, devices, &device_count)) continue;
    for (cl_uint d = 0; d < device_count && d < 32; d++) {{
      CHECK(clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL));
      if (!found || !strcmp(name, {})) found = devices[d];
    }}
  }}
  CHECK(found ? clGetDeviceInfo(found, CL_DEVICE_NAME, sizeof name, name, NULL) : CL_DEVICE_NOT_FOUND);
  printf("device: %s\n", name);
  return found;
}}
)";

constexpr const char* mainFunction = R"(
int main(int argc, char **argv) {{{guard}
  cl_int status;
  cl_device_id device = find_device(argc > 1 ? argv[1] : "");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  CHECK(status);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  CHECK(status);
{build}{runs}
  puts(wrong ? "FAIL" : "PASS");
  return wrong;
}}
)";

constexpr const char* crashGuard = R"(
  if (fork() != 0) {{ /* The test runs in a child, which the driver may kill or never return to. */
    int ending;
    wait(&ending);
    if (WIFEXITED(ending)) return WEXITSTATUS(ending);
    printf("FAIL: %s\n", WTERMSIG(ending) == SIGALRM ? "no result in {0} seconds" : strsignal(WTERMSIG(ending)));
    return 1;
  }}
  alarm({0});)";

std::string sourceName(const capture::Program& program, std::size_t unit) {
  return program.units.size() > 1 ? fmt::format("source{}", unit + 1) : "source";
}

std::string sourcesOf(const capture::Program& program) {
  std::string text;
  for (std::size_t unit = 0; unit < program.units.size(); unit++)
    text +=
        fmt::format("\nstatic const char *{} ={};\n", sourceName(program, unit), cLines(program.units[unit].source));
  return text;
}

std::string buildOf(const capture::Program& program, std::string_view kernel) {
  auto create = [&](std::size_t unit) {
    return fmt::format("clCreateProgramWithSource(context, 1, &{}, NULL, &status);\n  CHECK(status);\n",
                       sourceName(program, unit));
  };
  std::string text;
  if (program.linkOptions) {
    text = fmt::format("  cl_program units[{}];\n", program.units.size());
    for (std::size_t unit = 0; unit < program.units.size(); unit++)
      text += fmt::format(
          "  units[{0}] = {1}  CHECK(clCompileProgram(units[{0}], 1, &device, {2}, 0, NULL, NULL, NULL, NULL));\n",
          unit, create(unit), cString(program.units[unit].options));
    text +=
        fmt::format("  cl_program program = clLinkProgram(context, 1, &device, {}, {}, units, NULL, NULL, &status);\n"
                    "  CHECK(status);\n",
                    cString(*program.linkOptions), program.units.size());
  } else {
    text = fmt::format("  cl_program program = {}  CHECK(clBuildProgram(program, 1, &device, {}, NULL, NULL));\n",
                       create(0), cString(program.units[0].options));
  }
  return text +
         fmt::format("  cl_kernel kernel = clCreateKernel(program, {}, &status);\n  CHECK(status);\n", cString(kernel));
}

std::string runsOf(unsigned runs, bool isLaunch) {
  std::string call = isLaunch ? "run(context, queue, kernel);" : "run(context, queue);";
  if (runs == 1)
    return "  " + call;
  return fmt::format("  for (int i = 1; i <= {}; i++) {{\n    printf(\"run %d\\n\", i);\n    {}\n  }}", runs, call);
}

/// Enough to tell any two values of the type apart.
int digitsOf(compiler::ScalarType type) {
  if (!type.isFloat())
    return std::numeric_limits<std::uint64_t>::digits10 + 1;
  return type.sizeBytes == sizeof(double) ? std::numeric_limits<double>::max_digits10
                                          : std::numeric_limits<float>::max_digits10;
}

} // namespace

std::string reproducerOf(const Failure& failure) {
  const auto& [command, evidence] = failure;
  const capture::Launch* launch = command.launch();
  CCommand code = cCommand(failure);
  bool needsGuard = evidence.symptom != Symptom::WrongValues;
  std::string includes = needsGuard ? "#include <signal.h>\n#include <sys/wait.h>\n#include <unistd.h>\n" : "";
  if (code.body.find("cl_half_to_float") != std::string::npos)
    includes += "#include <CL/cl_half.h>\n";
  int digits = 0;
  for (const diagnose::WrongValue& value : evidence.wrong)
    digits = std::max(digits, digitsOf(value.type));

  std::string text = fmt::format(opening, fmt::arg("includes", includes), fmt::arg("definitions", code.definitions),
                                 fmt::arg("sources", launch != nullptr ? sourcesOf(*command.program) : ""));
  if (!needsGuard)
    text += fmt::format(expectation, digits);
  text += fmt::format("\nstatic void run(cl_context context, cl_command_queue queue{}) {{\n  cl_int status;\n{}}}\n",
                      launch != nullptr ? ", cl_kernel kernel" : "", code.body);
  text += fmt::format(deviceChoice, cString(command.device->name));
  return text + fmt::format(mainFunction,
                            fmt::arg("guard", needsGuard ? fmt::format(crashGuard, hangLimit.count()) : ""),
                            fmt::arg("build", launch != nullptr ? buildOf(*command.program, launch->kernel) : ""),
                            fmt::arg("runs", runsOf(evidence.runs, launch != nullptr)));
}

} // namespace clarify::reduce

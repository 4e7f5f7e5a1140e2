#include "cli/run_folder.hpp"
#include "cli/subcommand.hpp"
#include "compiler/module.hpp"
#include "devices/choice.hpp"
#include "report/text_format.hpp"

#include <CL/cl_icd.h>
#include <fmt/core.h>

#include <dlfcn.h>

#include <cstring>
#include <fstream>
#include <sstream>

namespace clarify::cli {
namespace {

constexpr std::size_t mostSourceBytes = 256 << 20;

/// Clarify's device in this process, which needs no loader.
class Builder {
public:
  explicit Builder(const report::Settings& settings) {
    for (const auto& [name, value] : settings.variables)
      setenv(name.c_str(), value.c_str(), 1);
    setenv("CLARIFY_CHECKS", "none", 1);
    void* library = dlopen(installedLibrary("libclarify.so").c_str(), RTLD_NOW);
    if (!library)
      throw std::runtime_error(dlerror());
    const auto find = reinterpret_cast<void* (*)(const char*)>(dlsym(library, "clGetExtensionFunctionAddress"));
    cl_platform_id platform = nullptr;
    reinterpret_cast<decltype(&clGetPlatformIDs)>(find("clIcdGetPlatformIDsKHR"))(1, &platform, nullptr);
    cl_ = *reinterpret_cast<const cl_icd_dispatch**>(platform);
    cl_->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr);
    context_ = cl_->clCreateContext(nullptr, 1, &device_, nullptr, nullptr, nullptr);
  }

  /// Whether the source builds.
  bool build(const std::string& source, const std::string& options, std::string& log) const {
    const char* text = source.c_str();
    const std::size_t length = source.size();
    cl_program program = cl_->clCreateProgramWithSource(context_, 1, &text, &length, nullptr);
    const cl_int status = cl_->clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr);
    std::size_t size = 1;
    cl_->clGetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    log.resize(size - 1);
    cl_->clGetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    cl_->clReleaseProgram(program);
    return status == CL_SUCCESS;
  }

private:
  const cl_icd_dispatch* cl_ = nullptr;
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
};

std::string readSource(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::array<char, 1 << 16> block{}; file && text.size() <= mostSourceBytes;)
    text.append(block.data(), file.read(block.data(), block.size()).gcount());
  if (text.size() > mostSourceBytes)
    throw std::runtime_error(fmt::format("{} has more than {} MiB", path, mostSourceBytes >> 20));
  if (!file.eof())
    throw std::runtime_error(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  return text;
}

/// As one word of the build options.
std::string option(std::string_view flag, std::string_view value) {
  std::string word = fmt::format(" {}", flag);
  for (const char c : value)
    word.append(c == ' ' || c == '"' || c == '\'' ? "\\" : "").push_back(c);
  return word;
}

std::string optionsFor(const Invocation& invocation, const std::filesystem::path& file) {
  std::string options = file.has_parent_path() ? option("-I", file.parent_path().string()) : "";
  for (const std::string& macro : invocation.values("--define"))
    options += option("-D", macro);
  for (const std::string& folder : invocation.values("--include"))
    options += option("-I", folder);
  for (const std::string& words : invocation.values("--options"))
    options += ' ' + words;
  return options;
}

void printLog(const std::string& log, const std::string& path) {
  const std::string place = fmt::format("{}:", compiler::mainSourceName);
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (const std::size_t found = line.find(place); found != std::string::npos)
      line.replace(found, place.size() - 1, path);
    fmt::print("{}\n", report::printable(line));
  }
  std::fflush(stdout);
}

int buildFiles(const Invocation& invocation) {
  devices::chosenBy(invocation.settings); // Refuses a bad choice.
  const Builder builder(invocation.settings);
  int status = 0;
  for (const std::string& path : invocation.operands) {
    std::string log;
    const bool built = builder.build(readSource(path), optionsFor(invocation, path), log);
    printLog(log, path);
    if (!built)
      status = 1;
    if (!built || log.empty())
      report::say(fmt::format("{} {}.", path, built ? "builds, but has no kernel" : "does not build"));
  }
  return status;
}

const Registration registration({
    .name = "build",
    .operands = Operands::Files,
    .operandName = "KERNEL.cl",
    .summary = "Compile kernels without a host program",
    .description = "Builds each file as clBuildProgram would, and prints the compiler's errors and warnings, and for "
                   "each kernel how widely it is vectorised or which line prevents that.\n"
                   "The exit status is 1 if a file does not build.",
    .flags = {{"--define", "NAME[=VALUE]", "Define a macro; may be repeated", 'D'},
              {"--include", "DIR", "Look for headers here, after the file's own folder; may be repeated", 'I'},
              {"--options", "TEXT", "Build options, as the program would pass them"}},
    .runOptions = {report::OptionGroup::Device},
    .examples = {"clarify build blur.cl",
                 "clarify build --like gpu.json -D TILE=16 --options '-cl-std=CL3.0 -Werror' gemm.cl"},
    .run = buildFiles,
});

} // namespace
} // namespace clarify::cli

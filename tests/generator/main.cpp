// Prints generated kernels, or runs them on the first OpenCL platform. compare.py holds such runs against each other.

#include "generator/generated_kernel.hpp"

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

#include <unistd.h>

#include <cmath>
#include <cstring>
#include <map>
#include <optional>

namespace clarify::generator {
namespace {

using Kind = Argument::Kind;

/// A kernel that is still running after this long is taken to hang, and the alarm ends the process.
constexpr unsigned secondsPerKernel = 120;

template <class Floating> bool isNan(std::uint64_t bits) {
  Floating value;
  std::memcpy(&value, &bits, sizeof value);
  return std::isnan(value);
}

/// The bits of each scalar, with all NaNs made the same.
std::vector<std::uint64_t> scalars(const void* data, std::size_t bytes, Type type) {
  std::vector<std::uint64_t> values(bytes / type.elementBytes);
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::memcpy(&values[i], static_cast<const char*>(data) + i * type.elementBytes, type.elementBytes);
    if (type.isFloating() && (type.elementBytes == 4 ? isNan<float>(values[i]) : isNan<double>(values[i])))
      values[i] = ~std::uint64_t{0};
  }
  return values;
}

void print(const GeneratedKernel& kernel) {
  fmt::print("// global {}, local {}, offset {}, options \"{}\", {} parts\n//", kernel.range.global, kernel.range.local,
             kernel.range.offset, kernel.buildOptions, kernel.partCount);
  for (const Argument& argument : kernel.arguments) {
    if (argument.kind == Kind::Value)
      fmt::print(" {}={}", argument.name,
                 fmt::join(scalars(argument.bytes.data(), argument.bytes.size(), argument.type), ","));
    else
      fmt::print(" {}[{}]", argument.name, argument.count);
  }
  fmt::print("\n{}", kernel.source);
}

struct Output {
  std::string name;
  std::vector<std::uint64_t> values;
};

std::vector<Output> run(const test::Device& device, const GeneratedKernel& generated) {
  test::Kernel kernel = device.build(generated.source, generated.buildOptions).kernel(generated.name);
  std::vector<test::Buffer<char>> buffers(generated.arguments.size());
  for (cl_uint i = 0; i < buffers.size(); ++i) {
    const Argument& argument = generated.arguments[i];
    if (argument.kind == Kind::Value) {
      test::check(clSetKernelArg(kernel, i, argument.bytes.size(), argument.bytes.data()), "clSetKernelArg");
    } else if (argument.kind == Kind::Local) {
      std::size_t bytes = argument.count * argument.type.storedWidth() * argument.type.elementBytes;
      test::setArgument(kernel, i, test::Local{bytes});
    } else if (argument.kind == Kind::SameAsPrevious) {
      test::setArgument(kernel, i, buffers[i - 1]);
    } else {
      buffers[i] = device.upload<char>({argument.bytes.begin(), argument.bytes.end()},
                                       argument.kind == Kind::ReadOnly ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE);
      test::setArgument(kernel, i, buffers[i]);
    }
  }
  device.launch(kernel, generated.range);

  std::vector<Output> outputs;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const Argument& argument = generated.arguments[i];
    if (argument.kind == Kind::Output) {
      std::vector<char> bytes = device.read(buffers[i]);
      outputs.push_back({argument.name, scalars(bytes.data(), bytes.size(), argument.type)});
    }
  }
  return outputs;
}

std::string describe(const std::vector<Output>& outputs, bool inFull) {
  std::string text;
  for (const Output& output : outputs) {
    std::string_view bytes(reinterpret_cast<const char*>(output.values.data()),
                           output.values.size() * sizeof(std::uint64_t));
    text += inFull ? fmt::format(" {}={:x}", output.name, fmt::join(output.values, ","))
                   : fmt::format(" {}={:x}", output.name, std::hash<std::string_view>{}(bytes));
  }
  return text;
}

/// Prints one line: "seed N ok" and the outputs, or "seed N failed" with the reason on stderr.
void runAndReport(const test::Device& device, const Recipe& recipe, bool inFull) {
  alarm(secondsPerKernel);
  try {
    fmt::print("seed {} ok{}\n", recipe.seed, describe(run(device, generateKernel(recipe)), inFull));
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "seed {}: {}\n", recipe.seed, error.what());
    fmt::print("seed {} failed\n", recipe.seed);
  }
  std::fflush(stdout);
}

} // namespace
} // namespace clarify::generator

int main(int argc, char** argv) {
  using namespace clarify::generator;
  const std::map<std::string, Dialect> dialects{
      {"1.2", Dialect::OpenCl12}, {"3.0", Dialect::OpenCl30}, {"clarify", Dialect::Clarify}};
  std::string action;
  std::vector<std::uint64_t> seeds;
  std::string dialect = "clarify";
  Recipe recipe;

  CLI::App app("Generates random, well-defined OpenCL kernels.");
  app.add_option("action", action, "Print the source, or run it and print a digest of the outputs, or all of them")
      ->required()
      ->check(CLI::IsMember({"print", "digest", "dump"}));
  app.add_option("seeds", seeds)->required();
  app.add_option("--size", recipe.size, "The most statements in a kernel")->check(CLI::Range(1, 200));
  app.add_option("--dialect", dialect)->check(CLI::IsMember(dialects));
  app.add_flag("--faults", recipe.plantsFaults, "Plant a fault of a kind that the seed chooses");
  app.add_option("--omit", recipe.omittedParts, "Numbers of parts to leave out")->delimiter(',');
  CLI11_PARSE(app, argc, argv);
  recipe.dialect = dialects.at(dialect);

  std::optional<clarify::test::Device> device;
  if (action != "print")
    device.emplace();
  for (std::uint64_t seed : seeds) {
    recipe.seed = seed;
    if (device)
      runAndReport(*device, recipe, action == "dump");
    else
      print(generateKernel(recipe));
  }
}

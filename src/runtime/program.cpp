#include "runtime/program.hpp"

#include "runtime/compiler_library.hpp"
#include "runtime/float_environment.hpp"
#include "runtime/program_binary.hpp"
#include "runtime/stand_in.hpp"

#include <fmt/core.h>

namespace clarify::runtime {
namespace {

using compiler::BuildResult;
using compiler::Module;

std::atomic<unsigned> programsCreated = 0;

Build makeBuild(BuildResult result, const std::string& options, unsigned programNumber) {
  Build build{.status = CL_BUILD_ERROR,
              .optionsWereValid = result.status != BuildResult::Status::InvalidOptions,
              .options = options,
              .frontEndLog = std::move(result.log)};
  if (result.status != BuildResult::Status::Success)
    return build;
  build.status = CL_BUILD_SUCCESS;
  build.module = std::make_shared<const Module>(std::move(result.module));
  if (build.module->kind == Module::Kind::Executable)
    build.executable = std::make_shared<Executable>(build.module, programNumber);
  return build;
}

BuildResult makeExecutable(const Module& binary) {
  if (binary.kind == Module::Kind::Executable)
    return {.status = BuildResult::Status::Success, .module = binary};
  return openCompiler().link(std::array{&binary}, "");
}

} // namespace

std::string Build::log() const {
  DefaultFloatEnvironment environment;
  return executable ? frontEndLog + executable->vectorizationLog() : frontEndLog;
}

Program::Program(Context& context, Origin origin)
    : ContextObject(ObjectKind::Program, context), origin_(origin), number_(++programsCreated) {}

Program::Program(Context& context, std::string source) : Program(context, Origin::Source) {
  source_ = std::move(source);
}

Program::Program(Context& context, Module binary) : Program(context, Origin::Binary) {
  binary_ = std::make_shared<const Module>(std::move(binary));
  build_ = std::make_shared<Build>(Build{.module = binary_});
}

Program::Program(Context& context, std::span<const Module* const> inputs, const std::string& options)
    : Program(context, Origin::Link) {
  replaceBuild(options, [&] { return openCompiler().link(inputs, options); });
}

std::shared_ptr<const Build> Program::lastBuild() const {
  std::lock_guard lock(mutex_);
  return build_;
}

std::shared_ptr<const Build> Program::build(const std::string& options) {
  return replaceBuild(options, [&] {
    return binary_ ? makeExecutable(*binary_)
                   : compileCached({.source = source_, .options = options, .dialect = standIn().dialect});
  });
}

std::shared_ptr<const Build> Program::compile(const std::string& options, std::vector<compiler::SourceFile> headers) {
  return replaceBuild(options, [&] {
    return compileCached({.source = source_,
                          .options = options,
                          .headers = std::move(headers),
                          .link = false,
                          .dialect = standIn().dialect});
  });
}

std::shared_ptr<const Build> Program::replaceBuild(const std::string& options,
                                                   const std::function<BuildResult()>& makeResult) {
  std::unique_lock lock(mutex_);
  if (build_->status == CL_BUILD_IN_PROGRESS)
    throw Busy("another thread is still building the program");
  if (unsigned kernels = attachedKernels_; kernels != 0)
    throw Busy(fmt::format("a program with kernel objects cannot be built again, and this one has {}", kernels));
  std::shared_ptr<const Build> outcome =
      std::exchange(build_, std::make_shared<Build>(Build{.status = CL_BUILD_IN_PROGRESS, .options = options}));
  lock.unlock();

  std::exception_ptr error;
  try {
    DefaultFloatEnvironment environment;
    outcome = std::make_shared<Build>(makeBuild(makeResult(), options, number_));
  } catch (...) {
    error = std::current_exception();
  }
  lock.lock();
  build_ = outcome;
  if (error)
    std::rethrow_exception(error);
  return outcome;
}

} // namespace clarify::runtime

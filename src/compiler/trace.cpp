#include "compiler/trace.hpp"

#include <fmt/core.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include <fstream>

using namespace llvm;

namespace clarify::compiler {
namespace {

const char* dumpFolder() {
  static const char* const folder = std::getenv("CLARIFY_DUMP");
  return folder;
}

} // namespace

void Trace::lap(StringRef name) {
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - last_;
  times_ += fmt::format(", {} {:.1f} ms", name.str(), taken.count());
}

void Trace::step(StringRef name, const Function& function) {
  if (!dumpFolder())
    return;
  lap(name);
  raw_string_ostream out(files_.emplace_back(name.str() + ".ll", "").second);
  function.getParent()->print(out, nullptr);
  if (verifyFunction(function, &errs())) {
    errs() << files_.back().second;
    report_fatal_error("invalid IR at step " + name);
  }
  last_ = std::chrono::steady_clock::now();
}

void Trace::finish(const Kernel& kernel) {
  if (!dumpFolder())
    return;
  lap("object");
  files_.emplace_back("o", kernel.code.object);
  for (const auto& [suffix, contents] : files_)
    std::ofstream(fmt::format("{}/{}.{}", dumpFolder(), kernel.info.name, suffix)) << contents;
  const GangShape gang = kernel.code.tiling.gang;
  errs() << fmt::format("{}: {} lanes along {} x {} rows along {}{}\n", kernel.info.name, gang.lanes,
                        gang.laneDimension, gang.rows, gang.rowDimension, times_);
}

} // namespace clarify::compiler

#include "runtime/launch/kernel_variants.hpp"

#include "runtime/compiler_library.hpp"
#include "runtime/compiling_time.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/launch/assumptions.hpp"
#include "runtime/launch/code_archive.hpp"
#include "runtime/launch/specialize.hpp"
#include "support/clock.hpp"

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace clarify::runtime {
namespace {

using compiler::Specialization;

constexpr std::size_t mostVariantsPerKernel = 256;
/// Past this many, further variants are not worth making for the values of arguments.
constexpr std::ptrdiff_t mostVariantsWithValues = 4;

/// A forced CPU changes the code as the host's does.
std::string cacheKey(std::string_view kind, const std::string& moduleDigest, const std::string& details) {
  static const char* const cpu = std::getenv("CLARIFY_CPU");
  return fmt::format("{} {} {}{}", kind, cpu ? cpu : "", moduleDigest, details);
}

} // namespace

const std::string& KernelVariants::moduleDigest() {
  if (digest_.empty())
    digest_ = digest(module_.bitcode);
  return digest_;
}

std::shared_ptr<const KernelVariant> KernelVariants::find(const Launch& launch, Specialization& facts) {
  const std::scoped_lock lock(mutex_);
  while (amendFacts(launch, lookUp(launch, facts).code, facts)) {
  }
  std::shared_ptr<const KernelVariant>& found = byKernel_[facts.kernelIndex].front();
  if (!found->loaded)
    found = create(launch, facts, Source::Draft);
  else if (found->code.isDraft && found->runSeconds > found->code.compileSeconds)
    found = create(launch, facts, Source::Optimized);
  return found;
}

std::shared_ptr<const KernelVariant> KernelVariants::findRival(const Launch& launch, const KernelVariant& variant,
                                                               const Specialization& facts) {
  const std::scoped_lock lock(mutex_);
  if (!variant.rival) {
    Specialization forced = facts;
    forced.forcedGang = variant.code.rivalGang;
    try {
      variant.rival = create(launch, forced, Source::CacheOrDraft);
    } catch (const std::runtime_error&) {
      variant.contest.forfeit();
    }
  }
  return variant.rival;
}

const KernelVariant& KernelVariants::lookUp(const Launch& launch, Specialization& facts) {
  auto& variants = byKernel_[facts.kernelIndex];
  // The debugger is shown the ids within a group, also of a kernel that does not use them.
  if (!variants.empty() && !variants.front()->code.dependsOnLocalSize && !facts.inspection.debugs())
    forgetLocalSize(facts);
  const auto serves = [&](const auto& variant) { return variant->facts == facts; };
  const auto isLoaded = [&](const auto& variant) { return variant->loaded && variant->facts.checks == facts.checks; };
  auto known = std::ranges::find_if(variants, serves);
  if (known == variants.end() && std::ranges::count_if(variants, isLoaded) >= mostVariantsWithValues) {
    forgetValues(facts);
    known = std::ranges::find_if(variants, serves);
  }
  if (known != variants.end())
    variants.splice(variants.begin(), variants, known);
  else
    variants.push_front(create(launch, facts, Source::CacheOrDraft));
  if (variants.size() > mostVariantsPerKernel)
    variants.pop_back();
  return *variants.front();
}

std::shared_ptr<const KernelVariant> KernelVariants::create(const Launch& launch, const Specialization& facts,
                                                            Source source) {
  const std::uint64_t start = nowNanoseconds();
  Specialization anyLocalSize = facts;
  forgetLocalSize(anyLocalSize);
  const auto keyOf = [&](const Specialization& these) { return cacheKey("kernel", moduleDigest(), archive(these)); };
  const auto isOfUse = [&](const compiler::KernelCode& code) {
    Specialization amended = facts;
    return !amendFacts(launch, code, amended);
  };

  std::optional<std::string> cached;
  for (const Specialization* these : {&std::as_const(anyLocalSize), &facts})
    if (source == Source::CacheOrDraft && !cached)
      cached = loadFromCache(keyOf(*these));
  auto variant = std::make_shared<KernelVariant>();
  variant->code =
      cached ? unarchiveCode(*cached) : openCompiler().generate(module_, facts, source != Source::Optimized, isOfUse);
  variant->facts = variant->code.dependsOnLocalSize ? facts : anyLocalSize;

  std::string error = variant->code.error;
  if (!variant->code.object.empty())
    variant->loaded = openCompiler().load(variant->code, error);
  if (!error.empty())
    throw std::runtime_error(error);
  if (!cached && !variant->code.inspection)
    storeInCache(keyOf(variant->facts), archive(variant->code));
  variant->code.object = std::string();
  const std::uint32_t index = variant->facts.kernelIndex;
  variant->argumentOffsets =
      compiler::argumentOffsets(index < module_.kernels.size() ? module_.kernels[index] : compiler::KernelInfo{});
  compilingNanoseconds += nowNanoseconds() - start;
  return variant;
}

std::string KernelVariants::describe() {
  const std::scoped_lock lock(mutex_);
  if (description_.empty()) {
    const std::string key = cacheKey("vectorization", moduleDigest(), "");
    const std::optional<std::string> cached = loadFromCache(key);
    description_ = cached ? *cached : openCompiler().describeVectorization(module_);
    if (!cached)
      storeInCache(key, description_);
  }
  return description_;
}

} // namespace clarify::runtime

#include "compiler/shadow_byte.hpp"
#include "report/reporter.hpp"
#include "runtime/buffer_shadow.hpp"
#include "runtime/launch/findings.hpp"

#include <fmt/core.h>

#include <cctype>

namespace clarify::runtime {
namespace {

namespace shadow = compiler::shadow;
using compiler::AddressSpace;
using compiler::Site;

constexpr unsigned mostLinesOfAHeading = 40;

std::uint8_t firstNonZeroByte(std::uint64_t bits) {
  return static_cast<std::uint8_t>(bits >> std::countr_zero(bits) / 8 * 8);
}

std::size_t originIndexOf(std::uint8_t byte) { return (byte & shadow::originBits) - 1U; }

std::size_t findIdentifier(std::string_view text, std::string_view name) {
  const auto isWord = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) || text[at] == '_');
  };
  std::size_t at = text.find(name);
  while (at != std::string_view::npos && (isWord(at - 1) || isWord(at + name.size())))
    at = text.find(name, at + 1);
  return at;
}

/// Debug information gives only the line, and for a parameter that of its function.
report::Location locateDeclaration(const FaultContext& context, const compiler::ValueOrigin& origin) {
  const auto locate = [&](std::uint32_t line) {
    return context.locate({origin.place.file, line, 1}, "origin", "declared here, without a value");
  };
  for (unsigned below = 0; below < (origin.parameter < 0 ? 1 : mostLinesOfAHeading); ++below) {
    report::Location place = locate(origin.place.line + below);
    if (const std::size_t at = findIdentifier(place.text, origin.name); at != std::string_view::npos) {
      place.column = at + 1;
      return place;
    }
  }
  return locate(origin.place.line);
}

std::vector<report::Location> locateAccesses(const FaultContext& context, const compiler::ValueOrigin& origin) {
  std::vector<report::Location> places;
  for (const std::uint32_t index : origin.accesses) {
    const Site& site = context.site(index);
    places.push_back(context.locate(site.place, "also", site.writes ? "it is written here" : "it is read here"));
  }
  return places;
}

/// Where the value with some shadow byte came from.
struct Provenance {
  std::shared_ptr<const UnsetOrigin> origin; ///< Null if another fault explains the value.
  std::shared_ptr<const UnsetStore> through; ///< The store of an earlier kernel.
};

class UnsetReport {
public:
  UnsetReport(const FaultContext& context, const Faults& faults) : context_(context), faults_(faults) {
    const CheckSet found = context.dispatch.values.found;
    for (const auto& [index, failures] : faults.tests) {
      const Site& site = context.site(index);
      const bool isRefused = site.kind == Site::Kind::ObjectBounds || site.kind == Site::Kind::ArrayIndex;
      if (site.writes && isRefused && found.has(Check::OutOfBounds))
        refused_.push_back(context.refusedObject(site, failures));
    }
    if (found.has(Check::DataRace))
      disordered_ = context.dispatch.values.racedMemories;
    if (found.has(Check::BarrierDivergence) || found.has(Check::AsyncCopy) || found.has(Check::Hang))
      disordered_ = compiler::allMemories;
  }

  void reportUses() {
    std::vector<std::pair<const UnsetOrigin*, report::Finding>> findings;
    for (const auto& [index, failures] : faults_.tests) {
      const Site& site = context_.site(index);
      if (site.kind < Site::Kind::UnsetBranch || site.kind > Site::Kind::UnsetPixel)
        continue;
      const Provenance& source = trace(failures);
      if (!source.origin ||
          std::ranges::count(findings, source.origin.get(), [](auto& entry) { return entry.first; }) > 0)
        continue;
      source.origin->reported = true;
      findings.emplace_back(source.origin.get(), describeUse(site, failures, source));
    }
    for (auto& [origin, finding] : findings)
      context_.submit(std::move(finding));
  }

  /// A buffer remembers one store: a result if there is any.
  void recordStores() {
    std::map<std::uint64_t, std::shared_ptr<const UnsetStore>> byParameter;
    for (const auto& [index, failures] : faults_.tests) {
      const Site& site = context_.site(index);
      if (site.kind < Site::Kind::UnsetPart || site.kind > Site::Kind::UnsetResult)
        continue;
      std::shared_ptr<const UnsetStore>& store = byParameter[failures.detail];
      const Provenance& source = trace(failures);
      if (!source.origin || (store && store->isResult))
        continue;
      const bool isResult = site.kind == Site::Kind::UnsetResult || (source.through && source.through->isResult) ||
                            (site.kind == Site::Kind::UnsetCopy && !source.origin->isBuffer);
      store =
          std::make_shared<UnsetStore>(source.origin, context_.kernel().name,
                                       context_.locate(site.place, "stored", "the uninitialised value is stored here"),
                                       context_.dispatch.launch.callSite, isResult);
      // The next store may be of the same value, loaded again.
      if (BufferShadow& shadow = *memory(failures.detail).shadow; !shadow.lastStore())
        shadow.recordStore(store);
    }
    for (const auto& [parameter, store] : byParameter) {
      memory(parameter).shadow->recordStore(store);
      if (!store)
        forget(parameter);
    }
  }

  /// What a kernel may have written unseen, or failed to write because of another fault, counts as initialised.
  void forgetDoubtfulBuffers() const {
    for (const std::uint32_t parameter : code().unfollowedBuffers)
      forget(parameter);
    for (const auto& parameters = context_.kernel().parameters; const compiler::Parameter& parameter : parameters)
      if (isSpoiled(parameter.name, parameter.space) && parameter.kind == compiler::ParameterKind::Pointer &&
          parameter.space == AddressSpace::Global && parameter.access != compiler::ImageAccess::ReadOnly)
        forget(&parameter - parameters.data());
  }

private:
  const compiler::KernelCode& code() const { return context_.dispatch.variant.code; }
  const MemoryArgument& memory(std::size_t parameter) const {
    return std::get<MemoryArgument>(context_.dispatch.launch.arguments[parameter]);
  }
  /// Whether another fault may have lost or misordered stores to this object.
  bool isSpoiled(std::string_view name, AddressSpace space) const {
    return std::ranges::any_of(refused_, [&](std::string_view object) { return object.empty() || object == name; }) ||
           (space != AddressSpace::Private &&
            (disordered_ == compiler::allMemories || (disordered_ & context_.memoriesNamed(name)) != 0));
  }

  void forget(std::size_t parameter) const {
    if (const MemoryArgument& buffer = memory(parameter); buffer.shadow)
      buffer.shadow->markWritten(buffer.base, buffer.sizeBytes);
  }

  const Provenance& trace(const SiteFailures& failures) {
    const auto byte = static_cast<std::uint8_t>(firstNonZeroByte(failures.value) & ~shadow::resultBit);
    const auto [entry, isNew] = traced_.try_emplace(byte);
    // The store may be one of this launch, which was not recorded the last time.
    if (isNew || !entry->second.origin)
      entry->second = traceAnew(byte);
    return entry->second;
  }

  Provenance traceAnew(std::uint8_t byte) const {
    const std::size_t index = originIndexOf(byte);
    if (index >= code().origins.size())
      return {std::make_shared<UnsetOrigin>("memory", false, "give each variable a value before it is used")};
    const compiler::ValueOrigin& origin = code().origins[index];
    const auto storedAstray = [&](std::uint32_t site) {
      return context_.site(site).writes && hasUnsetAddress(context_, faults_, site);
    };
    if (isSpoiled(origin.name, origin.space) || std::ranges::any_of(origin.accesses, storedAstray))
      return {};
    if (origin.name.ends_with("()"))
      return {std::make_shared<UnsetOrigin>(
          fmt::format("result of `{}`", origin.name), false, "return a value on every path",
          context_.locate({origin.place.file, origin.place.line, 1}, "origin", "this can end without `return`"))};
    if (origin.space == AddressSpace::Private)
      return {std::make_shared<UnsetOrigin>(
          fmt::format("variable `{}`", origin.name), false,
          fmt::format("give `{}` a value where it is declared, or on every path", origin.name),
          locateDeclaration(context_, origin))};
    if (origin.space == AddressSpace::Local)
      return {std::make_shared<UnsetOrigin>(fmt::format("local memory `{}`", origin.name), false,
                                            "local memory starts with arbitrary contents in each group: write every "
                                            "element that is read, then call barrier",
                                            locateDeclaration(context_, origin), locateAccesses(context_, origin))};

    const MemoryArgument& buffer = memory(origin.parameter);
    if ((byte & shadow::storedBit) != 0) {
      const std::shared_ptr<const UnsetStore> store = buffer.shadow->lastStore();
      return {store ? store->origin : nullptr, store};
    }
    // The write that should have filled it may be what failed.
    if (buffer.shadow->isUntouched() && hadErrors_)
      return {};
    return {std::make_shared<UnsetOrigin>(
        fmt::format("bytes of buffer `{}`", origin.name), true,
        "a new buffer is not zeroed: write or fill all that kernels read, and remember that sizes are in bytes",
        report::Location{
            .role = "created", .label = "nothing has written these bytes since", .callSite = buffer.created})};
  }

  report::Finding describeUse(const Site& site, const SiteFailures& failures, const Provenance& source) const {
    report::Finding finding = context_.finding(Check::Uninitialized, site, failures, "use");
    const char* use = site.kind == Site::Kind::UnsetBranch    ? "a branch depends on"
                      : site.kind == Site::Kind::UnsetAddress ? "an address depends on"
                      : site.kind == Site::Kind::UnsetPrint   ? "printf prints a value from"
                                                              : "a pixel is written that comes from";
    if (site.kind == Site::Kind::UnsetPixel)
      finding.severity = report::Severity::Warning;
    finding.message = fmt::format("{} uninitialised {}", use, source.origin->subject);
    finding.blame = source.origin->isBuffer ? report::Blame::Host : report::Blame::Kernel;
    finding.advice = source.origin->advice;
    if (source.through) {
      finding.locations.push_back(source.through->place);
      finding.locations.back().label = fmt::format("kernel `{}` stored it here", source.through->kernel);
    }
    if (!source.origin->place.role.empty())
      finding.locations.push_back(source.origin->place);
    source.origin->appendAccesses(finding);
    return finding;
  }

  const FaultContext& context_;
  const Faults& faults_;
  bool hadErrors_ = report::hasErrors();
  std::vector<std::string_view> refused_; ///< The objects of the stores that were out of bounds.
  compiler::MemorySet disordered_ = 0;
  std::map<std::uint8_t, Provenance> traced_;
};

} // namespace

bool hasUnsetAddress(const FaultContext& context, const Faults& faults, std::uint32_t site) {
  return std::ranges::any_of(faults.tests, [&](const auto& test) {
    const Site& use = context.site(test.first);
    if (use.kind != Site::Kind::UnsetAddress || use.place != context.site(site).place)
      return false;
    // Memory may be uninitialised because of the very fault that this would excuse.
    const std::vector<compiler::ValueOrigin>& origins = context.dispatch.variant.code.origins;
    const std::size_t origin = originIndexOf(firstNonZeroByte(test.second.value));
    return origin < origins.size() && origins[origin].space == AddressSpace::Private;
  });
}

void reportUninitialized(const FaultContext& context, const Faults& faults) {
  const Dispatch& dispatch = context.dispatch;
  if (!dispatch.variant.facts.checks.has(Check::Uninitialized) ||
      (faults.tests.empty() && dispatch.values.found.empty() && dispatch.variant.code.unfollowedBuffers.empty()))
    return;
  UnsetReport unset(context, faults);
  unset.recordStores();
  unset.reportUses();
  unset.forgetDoubtfulBuffers();
}

} // namespace clarify::runtime

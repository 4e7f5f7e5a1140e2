// A claim holds if the offsets are numbers in a mixed radix: with the variables sorted by their factors, each factor
// is at least the reach of all those below it. Two work-items then differ in a digit, and their bytes cannot meet.
// Reads that lie apart from all the writes, in other rows or in other columns, are set aside first.
#include "runtime/concurrency/claims.hpp"

#include "support/rounding.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

namespace clarify::runtime {
namespace {

using compiler::IndexTerm;
using compiler::LaunchValue;
using compiler::Tiling;

constexpr unsigned variableCount = IndexTerm::none;
/// Doubles are exact far beyond this, and cannot overflow.
constexpr double mostFactor = 0x1p44;
constexpr double endless = 0x1p62;

bool isSmall(double number) { return number >= 0 && number < 0x1p31; }

using Numbers = std::array<double, variableCount>;

struct Linear {
  Numbers factors{};
  double constant = 0;
};

/// The sum of the variables, each times its factor, is at most `most`.
struct Condition {
  Numbers factors;
  double most;
};

struct Footprint {
  Linear offset;
  double bytes = 0;
  bool writes = false;
  Numbers least{}; ///< Of each variable.
  Numbers greatest{};
  std::vector<Condition> conditions;
};

/// The bytes that a footprint may cover, less the terms that are multiples of `pitch`. A pitch of 0 leaves out none.
struct Extent {
  double first;
  double length;

  Extent(const Footprint& footprint, double pitch) : first(footprint.offset.constant), length(footprint.bytes) {
    for (unsigned variable = 0; variable < variableCount; ++variable) {
      const double factor = footprint.offset.factors[variable];
      if (factor == 0 || std::fmod(factor, pitch) == 0)
        continue;
      const double least = std::min(footprint.least[variable], footprint.greatest[variable]);
      first += factor * (factor > 0 ? least : footprint.greatest[variable]);
      length += std::abs(factor) * (footprint.greatest[variable] - least);
    }
  }
};

bool lieApart(const Footprint& read, const Footprint& write) {
  const auto isApartIn = [&](double pitch) {
    const Extent a(read, pitch);
    const Extent b(write, pitch);
    if (!isSmall(a.length) || !isSmall(b.length) || !isSmall(std::abs(a.first - b.first)))
      return false;
    if (pitch == 0)
      return a.first >= b.first + b.length || b.first >= a.first + a.length;
    const double distance = std::fmod(std::fmod(a.first - b.first, pitch) + pitch, pitch);
    return distance >= b.length && distance + a.length <= pitch;
  };
  return isApartIn(0) || std::ranges::any_of(write.offset.factors, [&](double factor) {
           return factor != 0 && isSmall(std::abs(factor)) && isApartIn(std::abs(factor));
         });
}

struct Digit {
  static constexpr unsigned anyLoop = IndexTerm::firstLoop;
  static constexpr unsigned constants = IndexTerm::none;

  double factor;
  unsigned variable; ///< An id; or the loops of this factor; or the differences between the accesses' constants.

  auto operator<=>(const Digit&) const = default;
};

class Prover {
public:
  Prover(const Launch& launch, const compiler::KernelCode& code) : launch_(launch), code_(code) {}

  bool proves(const compiler::DisjointClaim& claim) {
    footprints_.clear();
    for (const compiler::AffineAccess& access : claim)
      footprints_.push_back(footprintOf(access));
    const auto divides = [](const compiler::AffineAccess& access) { return !access.split.dividend.empty(); };
    if (const auto access = std::ranges::find_if(claim, divides); access != claim.end())
      for (Footprint& footprint : footprints_)
        if (!splitId(access->split, footprint))
          return false;
    // In local memory the group's id is taken to be 0, which only suits accesses that step alike.
    if (code_.objects[claim.front().object].space != compiler::AddressSpace::Local)
      setAsideReads();
    if (!findDigits())
      return false;
    bool idsBelow = false;
    for (std::size_t count = 0; count < digits_.size(); ++count) {
      idsBelow |= digits_[count].variable < IndexTerm::firstLoop;
      if (idsBelow && digits_[count].factor < reachOf(std::span(digits_).first(count)))
        return false;
    }
    return true;
  }

private:
  void setAsideReads() {
    const auto reads = std::ranges::partition(footprints_, &Footprint::writes);
    const std::span<const Footprint> writes(footprints_.begin(), reads.begin());
    const auto isHarmless = [&](const Footprint& read) {
      return std::ranges::all_of(writes, [&](const Footprint& write) { return lieApart(read, write); });
    };
    if (!writes.empty())
      footprints_.erase(std::ranges::remove_if(reads, isHarmless).begin(), footprints_.end());
  }

  std::uint64_t groupCount(unsigned d) const { return ceilDivide(launch_.range.global[d], launch_.range.local[d]); }

  /// NaN where signed and unsigned arithmetic in 32 bits might not agree with this.
  double valueOf(const compiler::DerivedValue& value) const {
    const double operand = evaluate(value.operand).constant;
    const double divisor = evaluate(value.divisor).constant;
    const double result = value.kind == compiler::DerivedValue::Kind::PowerOfTwo ? std::exp2(operand)
                          : isSmall(divisor)                                     ? std::floor(operand / divisor)
                                                                                 : NAN;
    return isSmall(operand) && isSmall(result) ? result : NAN;
  }

  double valueOf(const LaunchValue& value) const {
    switch (value.kind) {
    case LaunchValue::Kind::GlobalSize: return static_cast<double>(launch_.range.global[value.index]);
    case LaunchValue::Kind::GlobalOffset: return static_cast<double>(launch_.range.offset[value.index]);
    case LaunchValue::Kind::GroupCount: return static_cast<double>(groupCount(value.index));
    case LaunchValue::Kind::Derived: return valueOf(code_.concurrency.derivedValues[value.index]);
    case LaunchValue::Kind::Argument: break;
    }
    const Argument& argument = launch_.arguments[value.index];
    if (const auto* memory = std::get_if<MemoryArgument>(&argument))
      return static_cast<double>(memory->offsetBytes);
    const std::string& bytes = std::get<ValueArgument>(argument).bytes;
    std::int64_t number = 0;
    std::memcpy(&number, bytes.data(), bytes.size());
    return static_cast<double>(bytes.size() == sizeof number ? number : static_cast<std::int32_t>(number));
  }

  Linear evaluate(const compiler::IndexForm& form) const {
    Linear linear;
    for (const IndexTerm& term : form) {
      auto product = static_cast<double>(term.factor);
      for (const LaunchValue& value : term.values)
        product *= valueOf(value);
      (term.variable == IndexTerm::none ? linear.constant : linear.factors[term.variable]) += product;
    }
    return linear;
  }

  Footprint footprintOf(const compiler::AffineAccess& access) const {
    const compiler::MemoryObject& object = code_.objects[access.object];
    Footprint footprint{evaluate(access.offsetBytes), static_cast<double>(access.bytes), access.writes};
    if (object.kind == compiler::MemoryObject::Kind::Parameter)
      footprint.offset.constant += static_cast<double>(memoryOf(launch_.arguments[object.parameter]).begin);

    const bool hasGroups = code_.tiling.kind != Tiling::Kind::Gangs;
    const bool spansGroups = hasGroups && object.space != compiler::AddressSpace::Local;
    footprint.greatest.fill(endless);
    footprint.greatest[IndexTerm::quotient] = 0;
    for (unsigned d = 0; d < 3; ++d) {
      footprint.greatest[IndexTerm::firstItem + d] =
          static_cast<double>((hasGroups ? code_.tiling.items : launch_.range.global)[d] - 1);
      footprint.greatest[IndexTerm::firstGroup + d] = spansGroups ? static_cast<double>(groupCount(d) - 1) : 0;
    }

    for (const compiler::AffineAccess::Bound& bound : access.conditions) {
      const Linear value = evaluate(bound.value);
      const double limit = evaluate(bound.limit).constant;
      // A negative limit may be a large unsigned one.
      if (!(limit >= 0) || std::isnan(value.constant) ||
          !std::ranges::all_of(value.factors, [](double factor) { return factor >= 0; }))
        continue;
      if (bound.isLower) {
        raiseLeast(footprint, value, limit);
        continue;
      }
      const Condition& condition =
          footprint.conditions.emplace_back(Condition{value.factors, std::max(0.0, limit - value.constant)});
      for (unsigned variable = 0; variable < variableCount; ++variable)
        if (condition.factors[variable] > 0)
          footprint.greatest[variable] =
              std::min(footprint.greatest[variable], std::floor(condition.most / condition.factors[variable]));
    }
    return footprint;
  }

  /// Only for a value of one variable that cannot be negative, which unsigned comparison would take for large.
  static void raiseLeast(Footprint& footprint, const Linear& value, double limit) {
    const auto lead = std::ranges::max_element(value.factors) - value.factors.begin();
    if (value.constant >= 0 && std::ranges::count(value.factors, 0) == variableCount - 1)
      footprint.least[lead] =
          std::max(footprint.least[lead], std::ceil((limit - value.constant) / value.factors[lead]));
  }

  /// Writes the dividend as `divisor * quotient + remainder`, and puts the remainder in the place of its work-item.
  bool splitId(const compiler::AffineAccess::Split& split, Footprint& footprint) const {
    constexpr unsigned item = IndexTerm::firstItem;
    constexpr unsigned group = IndexTerm::firstGroup;
    const double divisor = evaluate(split.divisor).constant;
    const double groupStep = evaluate(split.dividend).factors[group];
    Numbers& factors = footprint.offset.factors;
    Numbers& greatest = footprint.greatest;
    const double most = greatest[item] + groupStep * static_cast<double>(groupCount(0) - 1);
    if (!isSmall(divisor) || divisor == 0 || !isSmall(most) ||
        (split.byMask && !std::has_single_bit(static_cast<std::uint32_t>(divisor))) ||
        (groupStep != 0 && (groupStep <= greatest[item] || factors[group] != groupStep * factors[item])))
      return false;
    if (groupStep != 0)
      factors[group] = greatest[group] = 0;
    factors[IndexTerm::quotient] += divisor * factors[item];
    greatest[IndexTerm::quotient] = std::floor(most / divisor);
    greatest[item] = std::min(most, divisor - 1);
    footprint.least = {};
    footprint.conditions.clear();
    return true;
  }

  /// Whether an id has the same factor in all other accesses, save where it can only be 0.
  bool stepsAlike(const Footprint& footprint, unsigned id) const {
    const auto isZero = [&](const Footprint& each) { return id < IndexTerm::firstGroup && each.greatest[id] == 0; };
    return isZero(footprint) ||
           std::ranges::find_if_not(footprints_, isZero)->offset.factors[id] == footprint.offset.factors[id];
  }

  bool findDigits() {
    digits_.clear();
    const Linear& first = footprints_.front().offset;
    leastConstant_ = first.constant;
    std::int64_t spacing = 0;
    for (const Footprint& footprint : footprints_) {
      const double difference = footprint.offset.constant - first.constant;
      if (!(std::abs(difference) < mostFactor))
        return false;
      spacing = std::gcd(spacing, static_cast<std::int64_t>(difference));
      leastConstant_ = std::min(leastConstant_, footprint.offset.constant);
      for (unsigned variable = 0; variable < variableCount; ++variable) {
        const double factor = footprint.offset.factors[variable];
        const bool isId = variable < IndexTerm::firstLoop;
        if (!(std::abs(factor) < mostFactor) || (isId ? !stepsAlike(footprint, variable) : factor < 0))
          return false;
        if (footprint.greatest[variable] > 0 && (isId || factor != 0))
          digits_.push_back({std::abs(factor), isId ? variable : Digit::anyLoop});
      }
    }
    if (spacing != 0)
      digits_.push_back({static_cast<double>(spacing), Digit::constants});
    std::ranges::sort(digits_);
    digits_.erase(std::unique(digits_.begin(), digits_.end()), digits_.end());
    return true;
  }

  /// How many bytes the accesses cover, from the lowest, as these digits vary.
  double reachOf(std::span<const Digit> digits) const {
    const auto has = [&](double factor, unsigned variable) {
      return std::ranges::binary_search(digits, Digit{factor, variable});
    };
    const bool constantsVary = std::ranges::count(digits, Digit::constants, &Digit::variable) > 0;
    double reach = 0;
    Numbers backwards{};
    for (const Footprint& footprint : footprints_) {
      Numbers factors{};
      for (unsigned variable = 0; variable < variableCount; ++variable) {
        const double factor = footprint.offset.factors[variable];
        if (!has(std::abs(factor), std::min(variable, Digit::anyLoop)))
          continue;
        factors[variable] = std::max(factor, 0.0);
        backwards[variable] = std::max(backwards[variable], -factor * footprint.greatest[variable]);
      }
      reach = std::max(reach, greatestSum(footprint, factors) + footprint.bytes +
                                  (constantsVary ? footprint.offset.constant - leastConstant_ : 0));
    }
    return std::accumulate(backwards.begin(), backwards.end(), reach);
  }

  /// A condition that bounds a multiple of some of the terms, such as `group * 16 + item < width`, is tighter than the
  /// greatest values of their variables.
  static double greatestSum(const Footprint& footprint, Numbers factors) {
    double sum = 0;
    for (const Condition& condition : footprint.conditions) {
      const auto lead = std::ranges::max_element(condition.factors) - condition.factors.begin();
      const double scale = factors[lead] / condition.factors[lead];
      double loose = 0;
      bool matches = scale > 0;
      for (unsigned variable = 0; variable < variableCount && matches; ++variable) {
        if (condition.factors[variable] == 0 || footprint.greatest[variable] == 0)
          continue;
        matches = factors[variable] == scale * condition.factors[variable];
        loose += factors[variable] * footprint.greatest[variable];
      }
      if (!matches || loose <= scale * condition.most)
        continue;
      sum += scale * condition.most;
      for (unsigned variable = 0; variable < variableCount; ++variable)
        factors[variable] = condition.factors[variable] == 0 ? factors[variable] : 0;
    }
    return std::inner_product(factors.begin(), factors.end(), footprint.greatest.begin(), sum);
  }

  const Launch& launch_;
  const compiler::KernelCode& code_;
  std::vector<Footprint> footprints_;
  std::vector<Digit> digits_;
  double leastConstant_ = 0;
};

} // namespace

std::uint64_t refuteClaims(const Launch& launch, const compiler::KernelCode& code) {
  Prover prover(launch, code);
  std::uint64_t refuted = 0;
  for (std::size_t index = 0; index < code.concurrency.claims.size(); ++index)
    refuted |= prover.proves(code.concurrency.claims[index]) ? 0 : std::uint64_t{1} << index;
  return refuted;
}

} // namespace clarify::runtime

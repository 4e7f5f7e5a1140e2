#include "diagnose/latitude.hpp"

#include <chrono>
#include <cmath>
#include <cstring>
#include <random>

namespace clarify::diagnose {
namespace {

using compiler::Disturbance;
using compiler::ProbeKind;

constexpr float amplitude = 4;
/// Times what a run moved a float. With the amplitude, this is what "well outside the latitude" means.
constexpr double margin = 8;
/// For a float that a run moved by about its own size. Dividing by what has cancelled gives such long tails.
constexpr double marginWithoutDigits = 4096;

constexpr unsigned mostQuickPairs = 4;
constexpr unsigned mostRounds = 16;
/// Rounds that excuse nothing are still worth making while they are as cheap as this together.
constexpr std::chrono::milliseconds spareTime(500);
constexpr unsigned openPairs = 3;
/// If a round excuses less than one in so many, the rest is not of the same kind.
constexpr std::uint64_t hopelessRatio = 1000;

/// A compiler that exploits an overflow spoils at least one in so many of the values that depend on it.
constexpr std::uint64_t overflowRatio = 8;

constexpr auto roundOfModes =
    std::to_array<std::uint32_t>({0, Disturbance::Biased, Disturbance::Snap | Disturbance::Flush,
                                  Disturbance::Biased | Disturbance::Snap, Disturbance::Biased | Disturbance::Flush});

bool explains(Scalar rerun, const Mismatch::Pair& pair) {
  if (rerun.bits == pair.expected.bits)
    return false;
  if (!rerun.type.isFloat())
    return true;
  const double expected = pair.expected.value();
  if (!std::isfinite(expected) || !std::isfinite(rerun.value()))
    return !(std::isnan(expected) && std::isnan(rerun.value()));
  const double moved = std::abs(rerun.value() - expected);
  const double distance = std::abs(pair.actual.value() - expected);
  if (moved > 0 && moved * margin >= std::abs(expected))
    return !std::isfinite(distance) || distance <= moved * marginWithoutDigits;
  return distance <= moved * margin;
}

/// A float's low bits may stay zero in every rerun, and yet not be zero where a product was fused.
bool movesWordAround(std::uint64_t offsetBytes, const Mismatch& mismatch, const std::byte* rerun) {
  const std::uint64_t start = offsetBytes / sizeof(double) * sizeof(double);
  const std::uint64_t sizeBytes = std::min<std::uint64_t>(sizeof(double), mismatch.view().rows.end() - start);
  return std::memcmp(mismatch.expected() + start, rerun + start, sizeBytes) != 0;
}

std::uint64_t countOf(std::span<const Mismatch> mismatches) {
  std::uint64_t count = 0;
  for (const Mismatch& mismatch : mismatches)
    count += mismatch.count();
  return count;
}

class Experiment {
public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a replay must give the same verdict every time.
  Experiment(std::span<Mismatch> mismatches, Reruns& reruns) : mismatches_(mismatches), reruns_(reruns) {}

  /// Two runs with opposite errors, so that one of them pushes a value across any threshold that is near.
  std::uint64_t runPair(ProbeKind kind, std::uint32_t modes) {
    const auto seed = static_cast<std::uint32_t>(seeds_());
    std::uint64_t excused = 0;
    for (const float signedAmplitude : {amplitude, -amplitude}) {
      if (areExcused(mismatches_))
        break;
      reruns_.disturbed(kind, {seed, modes, signedAmplitude});
      excused += excuseByRerun(mismatches_, reruns_);
    }
    return excused;
  }

private:
  std::span<Mismatch> mismatches_;
  Reruns& reruns_;
  std::mt19937 seeds_;
};

} // namespace

bool areExcused(std::span<const Mismatch> mismatches) { return countOf(mismatches) == 0; }

std::uint64_t excuseByRerun(std::span<Mismatch> mismatches, const Reruns& reruns) {
  std::uint64_t excused = 0;
  for (Mismatch& mismatch : mismatches) {
    const std::byte* bytes = reruns.bytesOf(mismatch.view().root);
    excused += mismatch.excuse([&](const Mismatch::Pair& pair) {
      if (mismatch.view().element.hidesFloats && !pair.expected.type.isFloat())
        return movesWordAround(pair.offsetBytes, mismatch, bytes);
      return explains(Scalar::at(bytes + pair.offsetBytes, pair.expected.type), pair);
    });
  }
  return excused;
}

std::uint64_t excuseByRounding(std::span<Mismatch> mismatches, Reruns& reruns) {
  const std::uint64_t atFirst = countOf(mismatches);
  Experiment experiment(mismatches, reruns);
  for (unsigned pair = 0; pair < mostQuickPairs; ++pair)
    if (experiment.runPair(ProbeKind::Noise, 0) == 0)
      break;

  std::optional<std::chrono::steady_clock::time_point> compiled;
  for (unsigned round = 0; round < mostRounds && !areExcused(mismatches); ++round) {
    std::uint64_t excused = 0;
    for (const std::uint32_t modes : roundOfModes) {
      excused += experiment.runPair(ProbeKind::FullNoise, modes);
      compiled = compiled.value_or(std::chrono::steady_clock::now());
    }
    if (excused * hopelessRatio < countOf(mismatches) && std::chrono::steady_clock::now() > *compiled + spareTime)
      break;
  }
  return atFirst - countOf(mismatches);
}

std::uint64_t excuseByOpenBounds(std::span<Mismatch> mismatches, Reruns& reruns) {
  Experiment experiment(mismatches, reruns);
  std::uint64_t excused = 0;
  for (unsigned pair = 0; pair < openPairs; ++pair)
    excused += experiment.runPair(ProbeKind::FullNoise, Disturbance::Wild | (pair % 2 == 0 ? Disturbance::Snap : 0U));
  return excused;
}

std::uint64_t excuseByOverflow(std::span<Mismatch> mismatches, Reruns& reruns) {
  const std::uint64_t atFirst = countOf(mismatches);
  for (unsigned group = 0; group <= compiler::overflowUseGroups && !areExcused(mismatches); ++group) {
    reruns.exploitingOverflow(group < compiler::overflowUseGroups ? 1U << group : UINT32_MAX);
    std::uint64_t changed = 0;
    for (const Mismatch& mismatch : mismatches)
      changed +=
          Mismatch(mismatch.view(), mismatch.expected(), reruns.bytesOf(mismatch.view().root), nullptr, {}).count();
    if (changed <= overflowRatio * atFirst)
      excuseByRerun(mismatches, reruns);
  }
  return atFirst - countOf(mismatches);
}

} // namespace clarify::diagnose

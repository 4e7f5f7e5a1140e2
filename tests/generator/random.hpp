#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace clarify::generator {

/// One way to go on, and how likely it is. It refers to the callable, so it lives only as an argument.
template <class Result> class Alternative {
public:
  template <class Callable>
  Alternative(int weight, const Callable& callable)
      : weight_(weight), callable_(&callable),
        call_([](const void* erased) -> Result { return (*static_cast<const Callable*>(erased))(); }) {}

  int weight() const { return weight_; }
  Result operator()() const { return call_(callable_); }

private:
  int weight_;
  const void* callable_;
  Result (*call_)(const void*);
};

/// The weight of an alternative that is not always possible.
constexpr int when(bool possible, int weight) { return possible ? weight : 0; }

/// SplitMix64. The standard distributions differ between libraries, and a seed must name the same kernel everywhere.
class Random {
public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }
  int below(int count) { return static_cast<int>(bits() % count); }
  int between(int lowest, int highest) { return lowest + below(highest - lowest + 1); }
  bool percent(int chance) { return below(100) < chance; }

  template <class T> T pick(std::initializer_list<T> values) { return values.begin()[below(values.size())]; }
  template <class Values> auto pickFrom(const Values& values) { return values[below(std::size(values))]; }

  template <class Result> Result choose(std::initializer_list<Alternative<Result>> alternatives) {
    int total = 0;
    for (const auto& alternative : alternatives)
      total += alternative.weight();
    const auto* chosen = alternatives.begin();
    for (int ticket = below(total); ticket >= chosen->weight(); ++chosen)
      ticket -= chosen->weight();
    return (*chosen)();
  }

private:
  std::uint64_t state_;
};

} // namespace clarify::generator

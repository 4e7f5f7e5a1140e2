#pragma once

#include "compiler/footprint.hpp"
#include "watch/driver.hpp"
#include "watch/region.hpp"

#include <memory>

namespace clarify::watch {

/// Where a launch touches its arguments. That takes milliseconds to find, so it is found only when it matters.
class LaunchFootprint {
public:
  LaunchFootprint(std::shared_ptr<const Driver::FootprintFinder> finder, compiler::LaunchShape shape)
      : finder_(std::move(finder)), shape_(std::move(shape)) {}

  const compiler::Footprint& get();
  const compiler::LaunchShape& shape() const { return shape_; }

private:
  std::shared_ptr<const Driver::FootprintFinder> finder_;
  compiler::LaunchShape shape_;
  std::optional<compiler::Footprint> found_;
};

/// What a command does to one object: to all of `region` if it has no `launch`.
struct Touching {
  Region region;
  bool writes = false;
  LaunchFootprint* launch = nullptr;
  std::size_t argument = 0;
};

/// Whether they share a byte that one of them writes. Nothing if the footprints do not tell.
std::optional<bool> collide(const Touching& first, const Touching& second);

} // namespace clarify::watch

#pragma once

#include "compiler/specialization.hpp"
#include "runtime/launch/launch.hpp"

namespace clarify::runtime {

/// A box of a range in which all groups have one size. A uniform range is one part; any other has up to eight.
struct RangePart {
  Size3 firstGroup{};
  Size3 groupCount{};
  Size3 localSize{};
};

/// The part that has the smaller, last groups in the dimensions whose bits are set in `edges`. It may have no groups.
RangePart rangePart(const NdRange& range, unsigned edges);

struct Span {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

/// The addresses of a buffer, an SVM block or an image. Empty for any other argument.
Span memoryOf(const Argument& argument);

/// Fills in the facts of `launch` that code may be specialised to, reusing the storage of `facts`.
void specialize(const Launch& launch, const RangePart& part, compiler::Specialization& facts);

/// Leaves only what matters to code that does not depend on the local size.
void forgetLocalSize(compiler::Specialization& facts);

/// Leaves out the values of scalar arguments.
void forgetValues(compiler::Specialization& facts);

} // namespace clarify::runtime

#include "compiler/vectorize/transpose.hpp"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

unsigned lengthOf(const Value* vector) { return cast<FixedVectorType>(vector->getType())->getNumElements(); }

/// Vector i of the result has in place j the element `source(i, j)` of all the vectors laid end to end.
Values permute(IRBuilderBase& builder, const Values& vectors, function_ref<unsigned(unsigned, unsigned)> source) {
  const unsigned length = lengthOf(vectors[0]);
  Values results;
  for (unsigned i = 0; i < vectors.size(); ++i) {
    Value* result = PoisonValue::get(vectors[0]->getType());
    SmallVector<int, 16> kept(length, PoisonMaskElem);
    for (unsigned from = 0; from < vectors.size(); ++from) {
      SmallVector<int, 16> picks = kept;
      for (unsigned j = 0; j < length; ++j)
        if (source(i, j) / length == from) {
          picks[j] = length + source(i, j) % length;
          kept[j] = j;
        }
      if (picks != kept)
        result = builder.CreateShuffleVector(result, vectors[from], picks);
    }
    results.push_back(result);
  }
  return results;
}

} // namespace

// An even count is halved by pairs, which takes n log n shuffles instead of n * n.

Values deinterleave(IRBuilderBase& builder, const Values& records) {
  const unsigned count = records.size();
  if (count == 1)
    return records;
  if (count % 2 != 0)
    return permute(builder, records, [&](unsigned component, unsigned lane) { return lane * count + component; });

  Values components(count);
  for (unsigned parity = 0; parity < 2; ++parity) {
    Values half;
    for (unsigned i = 0; i < count; i += 2)
      half.push_back(
          builder.CreateShuffleVector(records[i], records[i + 1], createStrideMask(parity, 2, lengthOf(records[i]))));
    half = deinterleave(builder, half);
    for (unsigned i = 0; i < count / 2; ++i)
      components[2 * i + parity] = half[i];
  }
  return components;
}

Values interleave(IRBuilderBase& builder, const Values& components) {
  const unsigned count = components.size();
  const unsigned length = lengthOf(components[0]);
  if (count == 1)
    return components;
  if (count % 2 != 0)
    return permute(builder, components, [&](unsigned vector, unsigned place) {
      const unsigned element = vector * length + place;
      return element % count * length + element / count;
    });

  std::array<Values, 2> halves;
  for (unsigned i = 0; i < count; ++i)
    halves[i % 2].push_back(components[i]);
  const Values even = interleave(builder, halves[0]);
  const Values odd = interleave(builder, halves[1]);
  const SmallVector<int, 16> picks = createInterleaveMask(length, 2);
  Values records;
  for (unsigned i = 0; i < count / 2; ++i) {
    records.push_back(builder.CreateShuffleVector(even[i], odd[i], ArrayRef(picks).take_front(length)));
    records.push_back(builder.CreateShuffleVector(even[i], odd[i], ArrayRef(picks).take_back(length)));
  }
  return records;
}

} // namespace clarify::compiler

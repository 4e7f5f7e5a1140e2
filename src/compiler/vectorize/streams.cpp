#include "compiler/vectorize/streams.hpp"

#include "compiler/primitives.hpp"
#include "compiler/vectorize/linear_address.hpp"

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr std::size_t mostStreams = 24;

bool isInGlobalMemory(const Kernel& kernel, const Value* root) {
  return root != kernel.input(Input::LocalMemory) && root != kernel.input(Input::PrivateMemory) &&
         root->getType()->getPointerAddressSpace() != static_cast<unsigned>(AddressSpace::Local);
}

/// Such a loop runs down a column, and what lies ahead in the row would be evicted before a later gang wants it.
bool staysLongInLoop(const Kernel& kernel, const FlowGraph::Node* loop, const LaneShapes& shapes) {
  const GangShape gang = kernel.code.tiling.gang;
  return loop && !shapes.divergence(*loop) &&
         (kernel.launch.dimensions == 1 || gang.rowDimension != gang.laneDimension);
}

} // namespace

DenseSet<const Instruction*> findStreamLeaders(const Kernel& kernel, const FlowGraph& graph, const LaneShapes& shapes) {
  DenseSet<const Instruction*> leaders;
  SmallVector<LinearAddress> streams;
  for (BasicBlock* block : graph.blocks()) {
    if (staysLongInLoop(kernel, graph.nodeOf(block).level->owner, shapes))
      continue;
    const std::size_t firstInBlock = streams.size();
    for (Instruction& instruction : *block) {
      const Access access = accessOf(instruction);
      const auto address = access && streams.size() < mostStreams
                               ? linearize(splitGuard(*access.pointer).address, kernel, shapes)
                               : std::nullopt;
      if (!address || address->shape.kind == Shape::Kind::Varying || !isInGlobalMemory(kernel, address->root) ||
          address->shape.stride * kernel.code.tiling.gang.lanes < cacheLineBytes)
        continue;
      // Not across blocks, since either arm of a branch may be the one that runs.
      const auto leads = [&](const LinearAddress& other) {
        return address->differsOnlyInOffset(other) &&
               std::abs(address->offsetBytes - other.offsetBytes) < prefetchDistanceBytes;
      };
      if (none_of(drop_begin(streams, firstInBlock), leads)) {
        streams.push_back(*address);
        leaders.insert(&instruction);
      }
    }
  }
  return leaders;
}

} // namespace clarify::compiler

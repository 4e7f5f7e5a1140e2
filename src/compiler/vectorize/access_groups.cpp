#include "compiler/vectorize/access_groups.hpp"

#include "compiler/vectorize/hoist.hpp"

#include <list>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr std::int64_t mostElements = 16;
constexpr std::size_t mostOpenRuns = 32;

struct Candidate {
  Access access;
  LinearAddress address;

  std::int64_t elementBytes() const { return access.type->getScalarSizeInBits() / 8; }
  std::int64_t begin() const { return address.offsetBytes; }
  std::int64_t end() const { return begin() + static_cast<std::int64_t>(access.sizeBytes()); }
};

/// Accesses that differ only in their offsets, with nothing between them that forbids reordering.
using Run = SmallVector<Candidate, 4>;

bool mayConflict(Instruction& instruction, const Access& member) {
  const Primitive primitive = primitiveOf(&instruction);
  if (primitive == Primitive::Test ||
      !(member.writes ? instruction.mayReadOrWriteMemory() : instruction.mayWriteToMemory()))
    return false;
  const MDNode* a = instruction.getMetadata(LLVMContext::MD_tbaa);
  const MDNode* b = member.instruction->getMetadata(LLVMContext::MD_tbaa);
  return instruction.isAtomic() || !a || !b || a == b;
}

void addGroup(Run run, const LaneShapes& shapes, std::vector<AccessGroup>& groups) {
  AccessGroup group{.start = run.front().address};
  sort(run,
       [](const Candidate& a, const Candidate& b) { return a.access.instruction->comesBefore(b.access.instruction); });
  for (const Candidate& member : run) {
    if (!member.access.writes &&
        !hoist(splitGuard(*member.access.pointer).allowed, run.front().access.instruction, shapes))
      return;
    const unsigned first = (member.begin() - group.start.offsetBytes) / member.elementBytes();
    group.members.push_back({member.access, first});
    group.count = std::max<unsigned>(group.count, (member.end() - group.start.offsetBytes) / member.elementBytes());
  }
  groups.push_back(std::move(group));
}

/// Cuts a run into records. Loads may skip a few elements; stores must tile theirs exactly.
void closeRun(Run run, const LaneShapes& shapes, std::vector<AccessGroup>& groups) {
  sort(run, [](const Candidate& a, const Candidate& b) { return a.begin() < b.begin(); });
  const std::int64_t size = run.front().elementBytes();
  const bool writes = run.front().access.writes;
  // Records that overlap the next lane's could not be moved as a block.
  std::int64_t mostBytes = mostElements * size;
  if (const Shape shape = run.front().address.shape; shape.kind != Shape::Kind::Varying && shape.stride != 0)
    mostBytes = std::min(mostBytes, std::abs(shape.stride));

  for (std::size_t first = 0, next = 1; first < run.size(); first = next++) {
    while (next < run.size() && run[next].end() - run[first].begin() <= mostBytes &&
           (run[next].begin() - run[first].begin()) % size == 0 &&
           run[next].begin() - run[next - 1].end() <= (writes ? 0 : 2 * size))
      ++next;
    if (next - first > 1)
      addGroup(Run(run.begin() + first, run.begin() + next), shapes, groups);
  }
}

std::optional<Candidate> asCandidate(Instruction& instruction, const Kernel& kernel, const LaneShapes& shapes) {
  const Access access = accessOf(instruction);
  if (!access || !isOrdinary(access) || instruction.isVolatile() || access.type->isPtrOrPtrVectorTy())
    return std::nullopt;
  Value* address = splitGuard(*access.pointer).address;
  const auto linear = shapes.of(address).isRowUniform() ? std::nullopt : linearize(address, kernel, shapes);
  if (!linear || (linear->shape.kind != Shape::Kind::Varying &&
                  static_cast<std::uint64_t>(std::abs(linear->shape.stride)) == access.sizeBytes()))
    return std::nullopt;
  return Candidate{access, *linear};
}

bool joins(const Candidate& candidate, const Run& run) {
  const Candidate& first = run.front();
  const auto overlaps = [&](const Candidate& other) {
    return candidate.begin() < other.end() && other.begin() < candidate.end();
  };
  return candidate.access.writes == first.access.writes && candidate.elementBytes() == first.elementBytes() &&
         candidate.address.differsOnlyInOffset(first.address) && !(candidate.access.writes && any_of(run, overlaps));
}

} // namespace

bool isOrdinary(const Access& access) {
  const std::uint64_t bits = access.instruction->getDataLayout().getTypeSizeInBits(access.type->getScalarType());
  return !access.instruction->isAtomic() && bits >= 8 && bits <= 64 && isPowerOf2_64(bits);
}

std::vector<AccessGroup> groupAccesses(BasicBlock& block, const Kernel& kernel, const LaneShapes& shapes) {
  std::list<Run> open;
  std::list<Run> closed;
  for (Instruction& instruction : block) {
    if (!instruction.mayReadOrWriteMemory())
      continue;
    const std::optional<Candidate> candidate = asCandidate(instruction, kernel, shapes);
    bool joined = false;
    for (auto run = open.begin(); run != open.end();) {
      const auto current = run++;
      if (candidate && !joined && joins(*candidate, *current)) {
        current->push_back(*candidate);
        joined = true;
      } else if (open.size() > mostOpenRuns || mayConflict(instruction, current->front().access)) {
        closed.splice(closed.end(), open, current);
      }
    }
    if (candidate && !joined)
      open.push_back({*candidate});
  }

  std::vector<AccessGroup> groups;
  closed.splice(closed.end(), open);
  for (Run& run : closed)
    closeRun(std::move(run), shapes, groups);
  return groups;
}

} // namespace clarify::compiler

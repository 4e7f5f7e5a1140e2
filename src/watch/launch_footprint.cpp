#include "watch/launch_footprint.hpp"

#include <algorithm>

namespace clarify::watch {
namespace {

struct Piece {
  Region bytes;
  bool writes;
};

std::vector<Piece> piecesOf(const Touching& touching) {
  if (touching.launch == nullptr)
    return {{touching.region, touching.writes}};
  std::vector<Piece> pieces;
  for (const compiler::Footprint::Run& run : touching.launch->get().runs) {
    // What lies outside the argument is another check's business.
    std::int64_t start = std::max<std::int64_t>(run.start, 0);
    std::int64_t end = std::min<std::int64_t>(run.end, touching.region.span());
    if (run.parameter == touching.argument && start < end)
      pieces.push_back(
          {{touching.region.start() + start, static_cast<std::uint64_t>(end - start)}, run.writes && touching.writes});
  }
  return pieces;
}

Region hullOf(const std::vector<Piece>& pieces) {
  std::uint64_t start = -1;
  std::uint64_t end = 0;
  for (const Piece& piece : pieces) {
    start = std::min(start, piece.bytes.start());
    end = std::max(end, piece.bytes.end());
  }
  return {start, end - start};
}

bool isDecided(const Touching& touching) { return touching.launch == nullptr || touching.launch->get().isDecided; }
bool isWhole(const Touching& touching) {
  return touching.launch == nullptr || touching.launch->get().followsEveryWorkItem;
}

} // namespace

const compiler::Footprint& LaunchFootprint::get() {
  if (!found_)
    found_ = (*finder_)(shape_);
  return *found_;
}

std::optional<bool> collide(const Touching& first, const Touching& second) {
  std::vector<Piece> ours = piecesOf(first);
  std::vector<Piece> theirs = piecesOf(second);
  Region theirHull = hullOf(theirs);
  for (const Piece& piece : ours)
    if (piece.bytes.overlaps(theirHull) && std::ranges::any_of(theirs, [&](const Piece& other) {
          return (piece.writes || other.writes) && piece.bytes.overlaps(other.bytes);
        }))
      return true;
  // Launches of one size have had the same work-items followed.
  bool areComparable = first.launch != nullptr && second.launch != nullptr &&
                       first.launch->shape().global == second.launch->shape().global;
  bool areApart = areComparable || (isWhole(first) && isWhole(second)) || !hullOf(ours).overlaps(theirHull);
  return isDecided(first) && isDecided(second) && areApart ? std::optional(false) : std::nullopt;
}

} // namespace clarify::watch

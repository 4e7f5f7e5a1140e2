#pragma once

#include "compiler/inspect/plan.hpp"
#include "runtime/launch/findings.hpp"

#include <deque>

namespace clarify::runtime {

/// What the traced work-item did in one launch, as a row for each time that it came to a line. Of a long run it keeps
/// the start and the end.
class TraceLog {
public:
  explicit TraceLog(const compiler::InspectionPlan& plan) : plan_(plan) {}

  void note(std::uint32_t event, std::uint64_t word);
  bool empty() const { return first_.empty() && current_.events.empty(); }
  /// Call it once.
  std::string format(const FaultContext& context);

private:
  struct Row {
    std::vector<std::uint32_t> events;
    std::vector<std::uint64_t> words; ///< Of all its events.
  };

  bool startsRow(std::uint32_t event) const;
  void endRow();
  std::string formatRow(const FaultContext& context, const Row& row, std::string& file) const;

  const compiler::InspectionPlan& plan_;
  std::vector<Row> first_;
  std::deque<Row> last_;
  Row current_;
  std::uint64_t omitted_ = 0;
  std::uint32_t awaitedWords_ = 0;
};

} // namespace clarify::runtime

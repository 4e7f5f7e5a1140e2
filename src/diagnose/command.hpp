#pragma once

#include "capture/layout.hpp"
#include "capture/reader.hpp"
#include "report/journal.hpp"

#include <map>

namespace clarify::diagnose {

/// A command with all that it needs to run anywhere. Cheap to copy, since large parts are shared.
struct Command {
  capture::Begin begin;
  std::shared_ptr<const capture::Device> device;
  std::shared_ptr<const capture::Program> program; ///< Null for a transfer.
  std::map<capture::Id, capture::Memory> memory;   ///< What it names, and the roots of that.
  /// What findings call the command's site and its objects'. Any may be left out.
  report::CallSite callSite = report::CallSite::Unknown;
  std::map<capture::Id, report::CallSite> createdAt;

  const capture::Launch* launch() const { return std::get_if<capture::Launch>(&begin.work); }
  const capture::Transfer* transfer() const { return std::get_if<capture::Transfer>(&begin.work); }
  /// Of a transfer.
  capture::Ends ends() const;
};

/// Makes commands of what a reader has read.
class CommandMaker {
public:
  explicit CommandMaker(const capture::Reader& reader) : reader_(reader) {}

  Command complete(capture::Begin begin);
  void release(capture::Id program) { programs_.erase(program); }

  /// A finding about a command that was made here, with the host's frames in place of its call sites.
  report::Entry locate(report::Finding finding) const;

private:
  report::CallSite number(capture::Id site);

  const capture::Reader& reader_;
  std::vector<capture::Id> sites_{0}; ///< By their numbers.
  std::map<capture::Id, report::CallSite> numbers_{{0, report::CallSite::Unknown}};
  std::map<capture::Id, std::shared_ptr<const capture::Device>> devices_;
  std::map<capture::Id, std::shared_ptr<const capture::Program>> programs_;
};

} // namespace clarify::diagnose

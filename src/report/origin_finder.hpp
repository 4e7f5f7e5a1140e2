#pragma once

#include "report/source.hpp"

#include <filesystem>
#include <map>
#include <set>

namespace clarify::report {

/// Finds the user's file that a line of a kernel came from. OpenCL is only given a string, so the line and those around
/// it are looked for in the source files of the project, ignoring what quoting them in a host language adds.
///
/// Not found: text that the program pieced together, and files outside the folders of the host code and of the run.
class OriginFinder {
public:
  /// Sets the origin of each location in kernel source for which there is one.
  void complete(Finding& finding);

private:
  struct Candidate {
    std::filesystem::path path;
    std::string skeleton;
  };

  void addFile(const std::filesystem::path& path);
  void addTree(const std::filesystem::path& root, std::vector<std::filesystem::path>* deferred);
  void addSurroundings(const Finding& finding);
  std::optional<Location> search(const Location& location);

  std::vector<Candidate> candidates_; ///< The likelier first.
  std::set<std::filesystem::path> seen_;
  std::map<std::string, std::optional<Location>> found_;
  // What is left to spend, so that a run in a huge folder stays quick.
  std::int64_t entriesToList_ = 50'000;
  std::int64_t bytesToRead_ = 64 << 20;
  std::int64_t bytesToSearch_ = 2'000'000'000;
};

} // namespace clarify::report

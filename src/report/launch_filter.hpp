#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clarify::report {

/// Which launches are checked: `--kernel` and `--launches`. At first all are.
class LaunchFilter {
public:
  /// Shell patterns, separated by commas; one that starts with `-` excludes. Throws std::invalid_argument.
  void addKernels(const std::string& list);
  /// Numbers and ranges, such as "1,5-8,100-". Throws std::invalid_argument.
  void addLaunches(const std::string& list);

  bool selectsAll() const { return included_.empty() && excluded_.empty() && ranges_.empty(); }
  bool selectsKernel(const std::string& name) const;
  /// The launches of the selected kernels are numbered from 1 in each process.
  bool selectsLaunch(std::uint64_t number) const;

private:
  std::vector<std::string> included_;
  std::vector<std::string> excluded_;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges_;
};

} // namespace clarify::report

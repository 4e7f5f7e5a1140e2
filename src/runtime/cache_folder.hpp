#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace clarify::runtime {

/// A store of bytes by key that any number of processes share without locks.
///
/// An entry appears whole, by a rename, and carries a checksum. Entries are spread over shards, each with its part of
/// the limits, so that a store need only look through one shard to drop the least recently used.
class CacheFolder {
public:
  static constexpr unsigned shards = 64;

  struct Limits {
    std::uint64_t bytes = std::uint64_t{1} << 30;
    std::uint64_t entries = 16384;
  };

  /// Makes the folder. Entries hold machine code, so nothing is given if another user could write to it.
  static std::optional<CacheFolder> open(const std::filesystem::path& path, Limits limits);

  std::optional<std::string> load(std::string_view key) const;
  /// Gives the error if the disk has refused it.
  std::error_code store(std::string_view key, std::string_view value) const;

private:
  CacheFolder(std::filesystem::path path, Limits limits) : path_(std::move(path)), limits_(limits) {}

  std::filesystem::path entryPath(std::string_view key) const;
  void trim(const std::filesystem::path& shard) const;

  std::filesystem::path path_;
  Limits limits_;
};

} // namespace clarify::runtime

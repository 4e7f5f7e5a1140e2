#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace clarify::report {

/// Without a byte-order mark. Nothing if it is no regular file, cannot be read, or has more than 16 MiB.
std::optional<std::string> readSourceFile(const std::filesystem::path& path);

/// The nearest folder from `folder` upwards that holds `.git`, or else `folder`.
std::filesystem::path projectRoot(const std::filesystem::path& folder);

} // namespace clarify::report

#include "report/report_file.hpp"

#include "report/html_format.hpp"
#include "report/json_format.hpp"
#include "report/sarif_format.hpp"
#include "report/source.hpp"
#include "report/suppressions.hpp"
#include "report/text_format.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <fstream>
#include <system_error>

namespace clarify::report {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void failToWrite(const std::string& path, int error) {
  throw std::system_error(error, std::generic_category(), fmt::format("cannot write the report {}", path));
}

/// A link or a pipe is written through, since renaming over it would destroy it.
bool isReplaceable(const fs::path& path) {
  std::error_code ignored;
  fs::file_status status = fs::symlink_status(path, ignored);
  return !fs::exists(status) || fs::is_regular_file(status);
}

std::string formatFor(const std::string& path, const Report& report, const Settings& settings) {
  if (path.ends_with(".html"))
    return formatHtml(report, settings);
  return path.ends_with(".sarif") ? formatSarif(report) : formatJson(report);
}

} // namespace

void writeFile(const std::string& path, const std::string& text) {
  std::string draft = isReplaceable(path) ? fmt::format("{}.{}.tmp", path, getpid()) : path;
  std::ofstream file(draft, std::ios::binary);
  file << text;
  file.close();
  if (file && (draft == path || std::rename(draft.c_str(), path.c_str()) == 0))
    return;
  int error = errno;
  if (draft != path)
    unlink(draft.c_str());
  failToWrite(path, error);
}

void requireWritable(const std::string& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored))
    failToWrite(path, EISDIR);
  if (fs::exists(path, ignored) && access(path.c_str(), W_OK) != 0)
    failToWrite(path, errno);
  if (isReplaceable(path) && access((fs::path(path).parent_path() / ".").c_str(), W_OK) != 0)
    failToWrite(path, errno);
}

void writeInterimReports(const Report& report, const Settings& settings) {
  for (const std::string& path : settings.reportPaths) {
    try {
      if (isReplaceable(path))
        writeFile(path, formatFor(path, report, settings));
    } catch (const std::system_error&) {
      continue; // The final writing says why.
    }
  }
}

bool writeReportFiles(const Report& report, const Settings& settings) {
  bool written = true;
  auto attempt = [&](auto write) {
    try {
      write();
    } catch (const std::runtime_error& error) {
      say(error.what());
      written = false;
    }
  };
  for (const std::string& path : settings.reportPaths)
    attempt([&] { writeFile(path, formatFor(path, report, settings)); });
  if (const std::string& path = settings.newSuppressionsPath; !path.empty())
    attempt([&] {
      if (std::size_t added = appendSuppressions(report.findings, path))
        say(fmt::format("{} added to {}.", counted(added, "suppression"), shortPath(path)));
    });
  return written;
}

} // namespace clarify::report

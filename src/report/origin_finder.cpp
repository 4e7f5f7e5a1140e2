#include "report/origin_finder.hpp"

#include "report/source_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>

namespace clarify::report {
namespace {

namespace fs = std::filesystem;

/// So much of a skeleton, from the location's column on, must be in the file. The match is then extended both ways.
constexpr std::size_t anchorLength = 3;
/// Fewer characters may be the opening that all kernels share.
constexpr std::size_t convincingLength = 48;

bool isSourceName(const fs::path& path) {
  constexpr std::array extensions = {".cl", ".clh",  ".ocl", ".opencl", ".clcpp", ".inc", ".inl", ".in", ".h",
                                     ".hh", ".hpp",  ".hxx", ".c",      ".cc",    ".cpp", ".cxx", ".cu", ".py",
                                     ".rs", ".java", ".kt",  ".cs",     ".go",    ".jl",  ".js",  ".f90"};
  return std::ranges::count(extensions, path.extension().string()) != 0;
}

/// Calls `visit` with the offset of each character that survives being put into a string literal: all but space,
/// quotes, escapes, what joins literals, and what format strings double. Stops when it returns false.
void forEachBone(std::string_view text, auto visit) {
  constexpr std::string_view dropped = "\"'\\%{},+";
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto character = static_cast<unsigned char>(text[at]);
    bool isEscape = at != 0 && text[at - 1] == '\\' && (character == 'n' || character == 't' || character == 'r');
    if (character > ' ' && character < 0x80 && !isEscape && dropped.find(text[at]) == dropped.npos && !visit(at))
      return;
  }
}

std::string skeletonOf(std::string_view text) {
  std::string skeleton;
  forEachBone(text, [&](std::size_t at) {
    skeleton += text[at];
    return true;
  });
  return skeleton;
}

/// The place in the file of the character at `index` of its skeleton.
std::optional<Location> placeInFile(const fs::path& path, std::size_t index) {
  std::string text = readSourceFile(path).value_or("");
  std::optional<std::size_t> offset;
  forEachBone(text, [&](std::size_t at) {
    if (index-- == 0)
      offset = at;
    return !offset;
  });
  if (!offset)
    return std::nullopt;
  std::string_view before = std::string_view(text).substr(0, *offset);
  Location place{.file = path,
                 .line = static_cast<unsigned>(std::ranges::count(before, '\n') + 1),
                 .column = static_cast<unsigned>(*offset - before.rfind('\n'))};
  quote(text, place);
  place.source.reset();
  return place;
}

/// A build folder, or an environment of installed Python packages.
bool holdsCopies(const fs::path& folder) {
  std::error_code ignored;
  auto has = [&](const char* name) { return fs::exists(folder / name, ignored); };
  return (has("CMakeCache.txt") && !has("CMakeLists.txt")) || has("pyvenv.cfg");
}

/// PyOpenCL keeps each program's source in the user's cache.
bool isPrivate(const fs::path& folder) {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  return folder.filename().string().starts_with('.') || (cache != nullptr && folder == cache);
}

bool isOnDisk(const Location& location) {
  std::error_code ignored;
  return fs::is_regular_file(location.file, ignored);
}

} // namespace

void OriginFinder::addFile(const fs::path& path) {
  if (bytesToRead_ <= 0 || !isSourceName(path) || !seen_.insert(path).second)
    return;
  std::string text = readSourceFile(path).value_or("");
  bytesToRead_ -= std::ssize(text);
  if (path.extension().string().find("cl") != text.npos || text.find("kernel") != text.npos ||
      text.find("global") != text.npos)
    candidates_.push_back({path, skeletonOf(text)});
}

/// Breadth first. With `deferred`, the folders that hold copies are left for later.
void OriginFinder::addTree(const fs::path& root, std::vector<fs::path>* deferred) {
  std::error_code error;
  for (std::deque folders{root}; !folders.empty() && entriesToList_ > 0; folders.pop_front()) {
    const fs::path& folder = folders.front();
    if (deferred != nullptr && holdsCopies(folder)) {
      deferred->push_back(folder);
      continue;
    }
    if (!folder.has_relative_path() || !seen_.insert(folder).second)
      continue;
    std::set<fs::directory_entry> entries;
    for (fs::directory_iterator next(folder, error); next != end(next) && --entriesToList_ > 0; next.increment(error))
      entries.insert(*next);
    for (const fs::directory_entry& entry : entries) {
      if (entry.is_symlink(error) || !entry.is_directory(error))
        addFile(entry);
      else if (!isPrivate(entry))
        folders.push_back(entry);
    }
  }
}

void OriginFinder::addSurroundings(const Finding& finding) {
  std::vector<fs::path> folders;
  std::error_code ignored;
  for (const Location& location : finding.locations) {
    if (location.line != 0 && isOnDisk(location)) {
      fs::path file = fs::absolute(location.file, ignored);
      addFile(file);
      folders.push_back(file.parent_path());
    }
  }
  folders.insert(folders.begin(), fs::current_path(ignored));
  std::vector<fs::path> deferred;
  for (const fs::path& folder : folders)
    addTree(folder, &deferred);
  for (const fs::path& folder : folders)
    addTree(projectRoot(folder), &deferred);
  for (const fs::path& folder : deferred)
    addTree(folder, nullptr);
}

std::optional<Location> OriginFinder::search(const Location& location) {
  auto [line, span] = markedLine(location);
  std::size_t column = location.column != 0 ? std::min<std::size_t>(location.column - 1, line.size()) : span.begin;
  Source around = location.source ? *location.source : Source{};
  std::string before = skeletonOf(around.before.append(line.substr(0, column)));
  std::string after = skeletonOf(std::string(line.substr(column)) + '\n' + around.after);
  std::size_t whole = before.size() + after.size();
  if (after.empty())
    return std::nullopt;

  std::size_t best = std::min(convincingLength, location.source ? whole * 2 / 3 : whole - 1);
  std::size_t bestForward = 0;
  std::optional<std::pair<fs::path, std::size_t>> place;
  std::string anchor = after.substr(0, anchorLength);
  for (const auto& [path, text] : candidates_) {
    if (best == whole || bytesToSearch_ < 0)
      break;
    bytesToSearch_ -= std::ssize(text);
    for (std::size_t at = text.find(anchor); at != text.npos && bytesToSearch_ > 0; at = text.find(anchor, at + 1)) {
      auto middle = text.begin() + static_cast<std::ptrdiff_t>(at);
      std::size_t forward = std::mismatch(after.begin(), after.end(), middle, text.end()).first - after.begin();
      std::size_t length =
          forward + (std::mismatch(before.rbegin(), before.rend(), std::reverse_iterator(middle), text.rend()).first -
                     before.rbegin());
      bytesToSearch_ -= static_cast<std::int64_t>(length);
      if (length > best) {
        best = length;
        bestForward = forward;
        place.emplace(path, at);
      }
    }
  }
  if (!place)
    return std::nullopt;
  // The rest of the line may differ only where the host fills in a template.
  std::optional<Location> origin = placeInFile(place->first, place->second);
  std::string statement = skeletonOf(line.substr(column, line.find(';', column) - column));
  bool agrees = origin && (bestForward >= std::min(statement.size(), convincingLength) ||
                           origin->text.find_first_of("%${") != line.npos);
  return agrees ? origin : std::nullopt;
}

void OriginFinder::complete(Finding& finding) {
  for (Location& location : finding.locations) {
    if (location.text.empty() || &inUsersFile(location) != &location || isOnDisk(location))
      continue;
    Source source = location.source ? *location.source : Source{};
    auto [known, isNew] =
        found_.try_emplace(fmt::format("{}:{}{}\n{}", location.column, source.before, location.text, source.after));
    if (isNew) {
      addSurroundings(finding);
      known->second = search(location);
    }
    source.origin = known->second;
    if (source.origin)
      location.source = std::make_shared<Source>(std::move(source));
  }
}

} // namespace clarify::report

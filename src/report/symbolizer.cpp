#include "report/symbolizer.hpp"

#include "report/source.hpp"
#include "report/source_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace clarify::report {
namespace {

constexpr std::size_t maxOpenBinaries = 64;

bool isSystemLibrary(std::string_view path) { return path.starts_with("/lib") || path.starts_with("/usr/lib"); }

/// Whether the user is unlikely to have written this file. Python names generated code "<like this>".
bool isInstalled(std::string_view path) {
  constexpr std::array folders = {"/usr/include/",   "/include/c++/",   "/CL/",
                                  "/site-packages/", "/dist-packages/", "/lib/python3"};
  bool generated = path.starts_with('<') && path != "<string>" && path != "<stdin>";
  return generated || isSystemLibrary(path) ||
         std::any_of(folders.begin(), folders.end(), [&](const char* part) { return path.find(part) != path.npos; });
}

} // namespace

std::vector<Location> Symbolizer::placesOf(const Frame& frame) {
  if (frame.line != 0)
    return {{.file = frame.path, .line = frame.line}};
  // Each holds a descriptor, and a test suite may run thousands of programs.
  if (binaries_.size() == maxOpenBinaries)
    binaries_.clear();
  const Binary& binary = binaries_.try_emplace(frame.path, frame.path).first->second;
  std::vector<Location> places = isSystemLibrary(frame.path) ? std::vector<Location>{} : binary.linesAt(frame.address);
  if (places.empty())
    places.push_back({.file = frame.path});
  std::string function = binary.functionAt(frame.address);
  places.back().function = function.empty() ? fmt::format("{:#x}", frame.address) : function;
  return places;
}

const std::vector<Location>& Symbolizer::resolve(const CallStack& stack) {
  auto [known, isNew] = resolved_.try_emplace(stack);
  std::vector<Location>& places = known->second;
  if (!isNew)
    return places;
  for (const Frame& frame : stack) {
    for (Location& place : placesOf(frame))
      places.push_back(std::move(place));
    if (places.back().function == "main")
      break;
  }
  auto installed = [](const Location& place) { return isInstalled(place.file); };
  if (!std::all_of(places.begin(), places.end(), installed))
    std::erase_if(places, installed);
  for (Location& place : places)
    if (place.line != 0)
      quote(readSourceFile(place.file).value_or(""), place);
  return places;
}

} // namespace clarify::report

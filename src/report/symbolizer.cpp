#include "report/symbolizer.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

namespace clarify::report {
namespace {

template <class T> using Malloced = std::unique_ptr<T, decltype([](T* memory) { std::free(memory); })>;

std::string demangle(const char* symbol) {
  Malloced<char> plain(
      std::string_view(symbol).starts_with("_Z") ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr);
  return plain ? plain.get() : symbol;
}

unsigned numberAttribute(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &value);
  return value;
}

std::string sourcePath(Dwarf_Die& unit, const char* file) {
  Dwarf_Attribute attribute;
  const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
  return (std::filesystem::path(folder != nullptr ? folder : "") / (file != nullptr ? file : "")).lexically_normal();
}

/// Adds the place of each inlined call around `address`, outermost first.
void addInlinedCalls(Dwarf_Die& unit, Dwarf_Die& scope, Dwarf_Addr address, std::vector<Location>& places) {
  Dwarf_Die child;
  for (int status = dwarf_child(&scope, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
    int tag = dwarf_tag(&child);
    if (tag != DW_TAG_namespace && dwarf_haspc(&child, address) != 1)
      continue;
    Dwarf_Files* files = nullptr;
    if (tag == DW_TAG_inlined_subroutine && dwarf_getsrcfiles(&unit, &files, nullptr) == 0)
      places.push_back(
          {.file = sourcePath(unit, dwarf_filesrc(files, numberAttribute(child, DW_AT_call_file), nullptr, nullptr)),
           .line = numberAttribute(child, DW_AT_call_line),
           .column = numberAttribute(child, DW_AT_call_column)});
    addInlinedCalls(unit, child, address, places);
  }
}

std::vector<Location> placesInUnit(Dwarf_Die& unit, Dwarf_Addr address) {
  std::vector<Location> places;
  addInlinedCalls(unit, unit, address, places);
  int line = 0;
  int column = 0;
  if (Dwarf_Line* row = dwarf_getsrc_die(&unit, address); row && dwarf_lineno(row, &line) == 0 && line > 0) {
    dwarf_linecol(row, &column);
    places.push_back({.file = sourcePath(unit, dwarf_linesrc(row, nullptr, nullptr)),
                      .line = static_cast<unsigned>(line),
                      .column = static_cast<unsigned>(column)});
  }
  std::reverse(places.begin(), places.end());
  return places;
}

bool isSystemLibrary(std::string_view path) { return path.starts_with("/lib") || path.starts_with("/usr/lib"); }

/// Whether the user is unlikely to have written this file. Python names generated code "<like this>".
bool isInstalled(std::string_view path) {
  constexpr std::array folders = {"/usr/include/",   "/include/c++/",   "/CL/",
                                  "/site-packages/", "/dist-packages/", "/lib/python3"};
  bool generated = path.starts_with('<') && path != "<string>" && path != "<stdin>";
  return generated || isSystemLibrary(path) ||
         std::any_of(folders.begin(), folders.end(), [&](const char* part) { return path.find(part) != path.npos; });
}

std::string sourceLine(const std::string& path, unsigned number) {
  std::error_code ignored;
  if (number == 0 || !std::filesystem::is_regular_file(path, ignored))
    return {};
  std::ifstream file(path, std::ios::binary);
  std::string line;
  for (unsigned read = 0; read < number; ++read)
    if (!std::getline(file, line))
      return {};
  return line;
}

} // namespace

class Symbolizer::Binary {
public:
  explicit Binary(const std::string& path) : path_(path) {
    // Not dwfl_standard_find_debuginfo, which may ask servers on the network.
    static constexpr Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    session_.reset(dwfl_begin(&callbacks));
    module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, /*add_p_vaddr=*/true);
    dwfl_report_end(session_.get(), nullptr, nullptr);
  }

  std::vector<Location> placesAt(Dwarf_Addr address) {
    std::vector<Location> places = isSystemLibrary(path_) ? std::vector<Location>{} : linesAt(address);
    if (places.empty())
      places.push_back({.file = path_});
    const char* symbol = dwfl_module_addrname(module_, address);
    places.back().function = symbol != nullptr ? demangle(symbol) : fmt::format("{:#x}", address);
    return places;
  }

private:
  std::vector<Location> linesAt(Dwarf_Addr address) {
    // Units are searched one by one, since Clang writes no .debug_aranges.
    Dwarf_Addr bias = 0;
    for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module_, unit, &bias)) != nullptr;)
      if (dwarf_haspc(unit, address - bias) == 1)
        return placesInUnit(*unit, address - bias);
    return {};
  }

  std::string path_;
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_{nullptr, dwfl_end};
  Dwfl_Module* module_ = nullptr;
};

Symbolizer::Symbolizer() = default;
Symbolizer::~Symbolizer() = default;

std::vector<Location> Symbolizer::placesOf(const Frame& frame) {
  if (frame.line != 0)
    return {{.file = frame.path, .line = frame.line}};
  std::unique_ptr<Binary>& binary = binaries_[frame.path];
  if (!binary)
    binary = std::make_unique<Binary>(frame.path);
  return binary->placesAt(frame.address);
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
    place.text = sourceLine(place.file, place.line);
  return places;
}

} // namespace clarify::report

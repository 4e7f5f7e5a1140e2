#include "report/binary.hpp"

#include <elfutils/libdwfl.h>

#include <cxxabi.h>
#include <dwarf.h>
#include <fcntl.h>

#include <algorithm>
#include <filesystem>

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

/// The scopes around an instruction, from its compilation unit inwards.
struct Scopes {
  std::vector<Dwarf_Die> dies;
  Dwarf_Addr address = 0; ///< As the debug information numbers it.

  Scopes(Dwfl_Module* module, Dwarf_Addr instruction) {
    // Units are searched one by one, since Clang writes no .debug_aranges.
    Dwarf_Addr bias = 0;
    for (Dwarf_Die* unit = nullptr; dies.empty() && (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
      address = instruction - bias;
      if (dwarf_haspc(unit, address) == 1) {
        dies.push_back(*unit);
        descend(*unit);
      }
    }
  }

  void descend(Dwarf_Die scope) {
    Dwarf_Die child;
    for (int status = dwarf_child(&scope, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
      if (dwarf_haspc(&child, address) == 1) {
        dies.push_back(child);
        return descend(child);
      }
      if (dwarf_tag(&child) == DW_TAG_namespace)
        descend(child);
    }
  }
};

/// The operation, if a location attribute consists of exactly one.
std::optional<Dwarf_Op> simpleLocation(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_getlocation(dwarf_attr(&die, name, &attribute), &operations, &count) != 0 || count != 1)
    return std::nullopt;
  return *operations;
}

Binary::Variable::Type classify(Dwarf_Die type) {
  using enum Binary::Variable::Type;
  dwarf_peel_type(&type, &type);
  if (dwarf_tag(&type) != DW_TAG_base_type)
    return dwarf_tag(&type) == DW_TAG_pointer_type ? Pointer : Other;
  unsigned encoding = numberAttribute(type, DW_AT_encoding);
  return encoding == DW_ATE_float                                   ? Floating
         : encoding == DW_ATE_signed || encoding == DW_ATE_unsigned ? Integer
                                                                    : Other;
}

/// GCC records its options. Clang describes a function's calls only if it has optimised it.
bool isOptimised(Dwarf_Die& unit, Dwarf_Die& function) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));
  std::string_view producer = text != nullptr ? text : "";
  if (producer.find("clang") != producer.npos)
    return dwarf_hasattr(&function, DW_AT_call_all_calls) != 0 ||
           dwarf_hasattr(&function, DW_AT_GNU_all_call_sites) != 0;
  std::size_t level = producer.rfind(" -O");
  return producer.find(" -g") == producer.npos ||
         (level != producer.npos && !producer.substr(level).starts_with(" -O0"));
}

std::optional<Binary::Variable> localVariable(Dwarf_Die& die, unsigned frameBase, bool isTyped) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  Dwarf_Word sizeBytes = 0;
  std::optional<Dwarf_Op> place = simpleLocation(die, DW_AT_location);
  if (!place || dwarf_diename(&die) == nullptr ||
      dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &attribute), &type) == nullptr ||
      dwarf_aggregate_size(&type, &sizeBytes) != 0)
    return std::nullopt;
  Binary::Variable variable{dwarf_diename(&die), static_cast<std::int64_t>(place->number), sizeBytes};
  if (isTyped)
    variable.type = classify(type);
  bool fromBase = place->atom == DW_OP_fbreg;
#ifdef __x86_64__

  if (fromBase && frameBase == DW_OP_reg6) {
    variable.offset -= 2 * sizeof(void*); // The frame pointer is below the return address and its own former value.
    return variable;
  }
#endif
  return fromBase && frameBase == DW_OP_call_frame_cfa ? std::optional(variable) : std::nullopt;
}

} // namespace

Binary::Binary(const std::string& path) : session_(nullptr, dwfl_end) {
  // Not dwfl_standard_find_debuginfo, which may ask servers on the network.
  static constexpr Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
  session_.reset(dwfl_begin(&callbacks));
  if (int file = open(path.c_str(), O_RDONLY | O_CLOEXEC); file >= 0)
    module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), file, 0, /*add_p_vaddr=*/true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
}

std::vector<Location> Binary::linesAt(std::uint64_t instruction) const {
  Scopes scopes(module_, instruction);
  if (scopes.dies.empty())
    return {};
  Dwarf_Die& unit = scopes.dies.front();
  std::vector<Location> places;
  int line = 0;
  int column = 0;
  if (Dwarf_Line* row = dwarf_getsrc_die(&unit, scopes.address); row && dwarf_lineno(row, &line) == 0 && line > 0) {
    dwarf_linecol(row, &column);
    places.push_back({.file = sourcePath(unit, dwarf_linesrc(row, nullptr, nullptr)),
                      .line = static_cast<unsigned>(line),
                      .column = static_cast<unsigned>(column)});
  }
  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(&unit, &files, nullptr);
  for (auto scope = scopes.dies.rbegin(); scope != scopes.dies.rend(); ++scope)
    if (dwarf_tag(&*scope) == DW_TAG_inlined_subroutine)
      places.push_back(
          {.file = sourcePath(unit, dwarf_filesrc(files, numberAttribute(*scope, DW_AT_call_file), nullptr, nullptr)),
           .line = numberAttribute(*scope, DW_AT_call_line),
           .column = numberAttribute(*scope, DW_AT_call_column)});
  return places;
}

std::string Binary::functionAt(std::uint64_t instruction) const {
  const char* symbol = dwfl_module_addrname(module_, instruction);
  return symbol != nullptr ? demangle(symbol) : "";
}

std::vector<Binary::Variable> Binary::localsAt(std::uint64_t instruction) const {
  std::vector<Variable> locals;
  unsigned frameBase = 0;
  bool isTyped = false;
  Scopes scopes(module_, instruction);
  for (Dwarf_Die& scope : scopes.dies) {
    if (std::optional<Dwarf_Op> base = simpleLocation(scope, DW_AT_frame_base)) {
      frameBase = base->atom;
      isTyped = !isOptimised(scopes.dies.front(), scope);
    }
    Dwarf_Die child;
    for (int status = dwarf_child(&scope, &child); frameBase != 0 && status == 0;
         status = dwarf_siblingof(&child, &child))
      if (std::optional<Variable> local = localVariable(child, frameBase, isTyped))
        locals.push_back(std::move(*local));
  }
  return locals;
}

std::optional<Binary::Variable> Binary::staticAt(std::uint64_t address) const {
  GElf_Off offset = 0;
  GElf_Sym symbol{};
  const char* name = dwfl_module_addrinfo(module_, address, &offset, &symbol, nullptr, nullptr, nullptr);
  if (name == nullptr || GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || offset >= symbol.st_size)
    return std::nullopt;
  // GCC adds a dot and a number to the name of a function's static variable.
  std::string plain = demangle(name);
  return Variable{plain.substr(0, plain.find('.', 1)), static_cast<std::int64_t>(address - offset), symbol.st_size};
}

} // namespace clarify::report

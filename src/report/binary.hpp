#pragma once

#include "report/finding.hpp"

#include <memory>
#include <optional>

struct Dwfl;
struct Dwfl_Module;

namespace clarify::report {

/// The symbols and debug information of an executable or a library. Addresses are as the file numbers them.
/// One that cannot be read knows nothing.
class Binary {
public:
  struct Variable {
    enum class Type : std::uint8_t { Unknown, Integer, Floating, Pointer, Other };

    std::string name;
    std::int64_t offset = 0; ///< An address, or for a local variable the distance from the top of its frame.
    std::uint64_t sizeBytes = 0;
    Type type = Type::Unknown; ///< Known only in unoptimised code, where no temporary takes the place of a variable.
  };

  explicit Binary(const std::string& path);

  /// The source line of an instruction, followed by those of the inlined calls that lead to it.
  std::vector<Location> linesAt(std::uint64_t instruction) const;
  /// Empty if unknown.
  std::string functionAt(std::uint64_t instruction) const;

  /// The variables in scope at an instruction that have a fixed distance from the top of the frame. One that is placed
  /// by the stack pointer does not, since pushing a call's arguments moves that.
  std::vector<Variable> localsAt(std::uint64_t instruction) const;
  std::optional<Variable> staticAt(std::uint64_t address) const;

private:
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwfl_Module* module_ = nullptr;
};

} // namespace clarify::report

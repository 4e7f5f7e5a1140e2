#pragma once

#include "compiler/checks/concurrency/plan.hpp"
#include "compiler/kernel_abi.hpp"
#include "compiler/module.hpp"
#include "compiler/range_program.hpp"
#include "compiler/specialization.hpp"
#include "compiler/tally.hpp"
#include "support/rounding.hpp"
#include "support/volume.hpp"

#include <memory>
#include <string>
#include <vector>

namespace clarify::compiler {

struct InspectionPlan;

struct SourcePlace {
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  bool operator==(const SourcePlace&) const = default;
};

/// Something that a pointer can point into.
struct MemoryObject {
  enum class Kind : std::uint8_t { Null, Parameter, Variable };

  Kind kind = Kind::Null;
  std::string name;
  AddressSpace space = AddressSpace::Private;
  std::uint32_t parameter = 0;
  std::uint64_t sizeBytes = 0; ///< Of a variable.
};

/// A variable or a parameter that uninitialised values can come from.
struct ValueOrigin {
  std::string name;
  SourcePlace place; ///< Without a column. For a parameter, its kernel's.
  AddressSpace space = AddressSpace::Private;
  std::int32_t parameter = -1;
  std::vector<std::uint32_t> accesses{}; ///< The sites of some of those to local memory, one for each line.
};

/// An instrumented place in the source. A failed test there records a value and a detail. Each kind is put into words
/// by the function that runtime/launch/findings.cpp lists for it.
struct Site {
  enum class Kind : std::uint8_t {
    ObjectBounds, ///< The access is at `value * scaleBytes + offsetBytes` in the object whose index is the detail.
    ArrayIndex,   ///< The value indexes an array of `length` elements.
    Dangling,     ///< The detail is the index of a private variable whose scope has ended.
    WildPointer,  ///< The detail is an address of unknown origin, which lies in no object.
    Barrier,
    SubGroup, ///< The detail is the sub-group's size, and the value how many of its work-items are absent or disagree.
    // These record their `length` operands as failWhere says.
    SignedOverflow,
    Division,
    Conversion,
    Domain,
    NonFinite,
    MoreOperands,
    Misaligned, ///< The value is what the offset in the detail has over a multiple of `length`.
    AccessMode, ///< The value is the parameter's index plus one.
    Restrict,   ///< `object` is the parameter that is used, and the detail the other one.
    // For these, `object` is the image's parameter.
    ImageType,    ///< The detail is the channel type.
    ImageSampler, ///< The detail is the sampler.
    ImageBounds,  ///< An integer coordinate and the size are the value and the detail; a float and the size, operands.
    ImageAlias,   ///< The detail is the parameter that reads the image.
    Printf,       ///< Always fails. `operation` is the format, and `operandType` the layout of the arguments.
    // For these the value is a shadow. First the uses, then the stores to the buffer whose parameter is the detail.
    UnsetBranch,
    UnsetAddress,
    UnsetPrint,
    UnsetPixel,
    UnsetPart, ///< Of a vector or a struct.
    UnsetCopy,
    UnsetResult,
  };

  Kind kind = Kind::ObjectBounds;
  SourcePlace place;
  std::vector<SourcePlace> callers; ///< Innermost first.
  bool writes = false;
  std::uint64_t accessBytes = 0;
  std::int64_t scaleBytes = 1;
  std::int64_t offsetBytes = 0;
  std::uint64_t length = 0;
  std::uint32_t subscript = 0; ///< Which of the expression's `subscripts` subscripts the index is, from 0.
  std::uint32_t subscripts = 0;
  std::uint32_t object = 0;  ///< The variable that holds the array, or the null object if that is not known.
  std::string operation{};   ///< An operator or a built-in, as the source spells it.
  std::string operandType{}; ///< A scalar type of OpenCL C, which tells how to read the recorded bits.
};

/// How a range is cut into tiles, which are what the workers share out, and tiles into gangs.
struct Tiling {
  enum class Kind : std::uint8_t {
    Gangs,     ///< A tile is one gang, wherever the borders of groups are.
    Groups,    ///< A tile is a work-group, covered by a grid of gangs.
    SubGroups, ///< A tile is a work-group, and a gang is a sub-group: a run of local linear ids.
  };

  Kind kind = Kind::Groups;
  GangShape gang;
  Size3 items{1, 1, 1}; ///< What the gangs of a tile must cover.

  Size3 gangGrid() const {
    Size3 grid = gang.extent();
    for (unsigned d = 0; d < 3; ++d)
      grid[d] = ceilDivide(items[d], grid[d]);
    return grid;
  }
  std::uint64_t gangCount() const {
    const Size3 grid = gangGrid();
    return volume(grid);
  }
};

/// A kernel compiled for one Specialization.
struct KernelCode {
  std::string error; ///< Why there is no code, if there is none.
  std::string object;
  Tiling tiling;
  GangShape rivalGang{0, 0}; ///< Unless it has no lanes: one that may well be faster, to be forced and timed.
  bool dependsOnLocalSize = true;
  /// Compile time mattered more than speed: nothing is built twice, and instructions are selected in one quick pass.
  /// Better code is worth making once a draft has run about as long as it took to compile.
  bool isDraft = false;
  float compileSeconds = 0;
  std::uint64_t localBytes = 0;   ///< Before the local arguments.
  std::uint64_t privateBytes = 0; ///< For a whole tile.
  RangeProgram ranges;
  std::vector<ValueOrigin> origins;
  std::vector<std::uint32_t> unfollowedBuffers; ///< Parameters whose shadows the code does not keep up to date.
  std::vector<Tally> tallies;
  std::vector<Site> sites;
  std::vector<MemoryObject> objects{MemoryObject{}};
  ConcurrencyPlan concurrency;
  std::shared_ptr<InspectionPlan> inspection; ///< Null unless the launch is inspected. Such code is not cached.

  /// Of one of ConcurrencyPlan::accesses.
  bool isLocalAccess(std::size_t access) const {
    return objects[concurrency.objects[concurrency.accesses[access].object].object].space == AddressSpace::Local;
  }
};

class LoadedKernel {
public:
  virtual ~LoadedKernel() = default;
  virtual KernelEntry* entry() const = 0;
  /// Whether these bytes are among the kernel's own constants.
  virtual bool holds(std::uint64_t address, std::uint64_t sizeBytes) const = 0;
};

} // namespace clarify::compiler

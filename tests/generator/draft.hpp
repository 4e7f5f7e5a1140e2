#pragma once

#include "generator/generated_kernel.hpp"

#include <array>
#include <deque>

namespace clarify::generator {

/// The range of a launch. Unused dimensions have size 1.
struct Geometry {
  int dimensions = 1;
  std::array<int, 3> global{1, 1, 1};
  std::array<int, 3> local{1, 1, 1};
  std::array<std::uint64_t, 3> offset{0, 0, 0};
  bool givesLocalSize = true;

  int groups(int dimension) const { return (global[dimension] + local[dimension] - 1) / local[dimension]; }
  int items() const { return global[0] * global[1] * global[2]; }
  int groupCount() const { return groups(0) * groups(1) * groups(2); }
  int groupSize() const { return local[0] * local[1] * local[2]; }
  bool hasUniformGroups() const { return groupCount() * groupSize() == items(); }
};

/// A global buffer in which each work-item for which `guard` holds owns the elements `base + slot * stride`.
struct OwnedBuffer {
  std::string name;
  Type type;
  std::string guard;
  std::string base;
  int stride = 1;
  int slots = 1;
};

/// The one kind of fault that a kernel may have. Those from Misaligned on need a buffer, and from Divergence barriers.
enum class Fault : std::uint8_t {
  None,
  Overrun,
  Subscript,
  Arithmetic,
  NonFinite,
  Unset,
  Printf,
  Misaligned,
  AccessMode,
  Aliasing,
  Race,
  Divergence,
  EarlyRead,
  Last = EarlyRead
};

/// What belongs to the whole kernel while it is being written.
struct Draft {
  explicit Draft(const Recipe& recipe) : recipe(recipe), random(recipe.seed * 0xd1342543de82ef95) {}

  const Recipe& recipe;
  Random random;
  Geometry geometry;
  int statementsLeft = 0;

  // Each kernel uses only some features and types, so that those which it has meet each other often.
  std::vector<Type> types;
  bool usesOpenCl3 = false;
  bool usesGroups = false;
  bool usesBarriers = false;
  bool usesVectors = false;
  bool usesAggregates = false;
  bool usesGoto = false;
  Fault fault = Fault::None;
  bool hasFault = false;

  std::deque<Argument> arguments;    ///< Those without bytes get random ones at the end.
  std::vector<Argument> localArrays; ///< Declared in the kernel's body.
  std::vector<OwnedBuffer> ownedBuffers;
  /// Types, tables and functions, each after those that it uses.
  struct Definition {
    std::string name;
    std::string text;
  };
  std::vector<Definition> definitions;
  int partCount = 0;
  int nameCount = 0;

  Type randomType() { return random.pickFrom(types); }
  std::string newName(const char* prefix) { return prefix + std::to_string(nameCount++); }
  Argument& addArgument(Argument::Kind kind, const char* prefix, Type type, int count) {
    return arguments.emplace_back(Argument{kind, newName(prefix), type, count});
  }
  /// Far below what CL_DEVICE_MAX_PARAMETER_SIZE allows, to keep kernels readable.
  bool hasRoomForArguments() const { return arguments.size() < 16; }

  /// Writes a numbered part of the kernel, and gives `substitute` instead if the recipe omits it.
  template <class Write> std::string part(const std::string& substitute, const Write& write) {
    bool omitted = recipe.omittedParts.contains(partCount++);
    std::string text = write();
    return omitted ? substitute : text;
  }
};

} // namespace clarify::generator

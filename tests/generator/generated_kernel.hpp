#pragma once

#include "generator/type.hpp"
#include "support/device.hpp"

#include <set>
#include <string>
#include <vector>

namespace clarify::generator {

enum class Dialect : std::uint8_t {
  OpenCl12, ///< Every conforming device gives the same results.
  OpenCl30, ///< Adds generic pointers, non-uniform work-groups and work-group functions.
  Clarify,  ///< Adds results that only the device fixes: sub-group functions and inexact maths.
};

struct Recipe {
  std::uint64_t seed = 0;
  int size = 10; ///< The most statements, roughly.
  Dialect dialect = Dialect::Clarify;
  /// Cuts buffers short or adds a faulty statement, as the seed says. With Clarify's checks the results are still
  /// fixed.
  bool plantsFaults = false;
  /// Statements to leave out and expressions to replace with constants, by number. The rest of the kernel does not
  /// change. The result is still well defined, unless it lacks a declaration and so fails to compile.
  std::set<int> omittedParts;
};

struct Argument {
  /// The last two are for planted faults: one is declared `restrict`, and the other created CL_MEM_READ_ONLY.
  enum class Kind : std::uint8_t { Value, Input, Output, Local, SameAsPrevious, Scratch, ReadOnly };

  Kind kind = Kind::Value;
  std::string name;
  Type type;
  int count = 1;
  std::string bytes; ///< The value, or the buffer's first contents.
};

struct GeneratedKernel {
  std::string name;
  std::string source;
  std::string buildOptions;
  test::Range range;
  std::vector<Argument> arguments;
  int partCount = 0;
};

/// A kernel that is free of undefined behaviour and of races, with its launch and its data.
GeneratedKernel generateKernel(const Recipe& recipe);

} // namespace clarify::generator

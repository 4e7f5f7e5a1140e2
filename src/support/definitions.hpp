#pragma once

#include "support/tokens.hpp"

#include <map>

namespace clarify {

/// The macros of a unit, as far as they can be told without evaluating conditions: the first definition of each counts.
class Definitions {
public:
  /// Starts with the `-D` of the build options.
  explicit Definitions(std::string options);

  /// Does nothing unless the token is a `#define`.
  void follow(const Token& token);

  bool contains(const std::string& name) const { return bodies_.contains(name); }

  /// Empty unless the token is an `#include`. A macro with a parameter is taken to put quotes around its argument, as
  /// in `#include STRING(FOLDER/a.h)`.
  std::string fileIncludedBy(const Token& token) const;

private:
  /// All that follows each name, so the parameters too.
  std::map<std::string, Tokens> bodies_;
};

} // namespace clarify

#pragma once

#include "generator/draft.hpp"

#include <algorithm>

namespace clarify::generator {

/// What a value or a branch may depend on. A barrier needs all control around it to be at most `Group`. The other
/// distinctions only vary what the vectoriser sees.
enum class Spread : std::uint8_t { Launch, Group, Row, Item };

/// An integer of any type whose value, like that of each part of it, lies in [0, `highest`].
struct Index {
  std::string text;
  int highest = 0;
  Spread spread = Spread::Launch;
};

/// A value, or with a `count` an array of them, at `suffix` within a variable.
struct Member {
  std::string suffix;
  Type type;
  int count = 0;
};

struct Variable {
  std::string name;
  std::vector<Member> members;
  Spread spread = Spread::Item;
  bool writable = true;
  int count = 0;                 ///< Not zero in an array of structs or of arrays.
  std::string space = "private"; ///< Empty for the generic address space.
  bool isPointer = false;
  Spread control = Spread::Launch; ///< Of the branches entered since its declaration.
};

/// A `break`, `continue`, `goto` or `return`. Its target was entered expecting jumps of at most `spread`.
struct Jump {
  std::string statement;
  Spread spread = Spread::Item;
  Spread control = Spread::Launch; ///< Of the branches entered since its target.
};

/// An array with an element for each work-item of the group. Its mode changes only at a barrier.
struct Exchange {
  enum class Mode : std::uint8_t { Owned, ReadOnly, Atomic };

  std::string pointer;
  Type type;
  bool isLocal = true;
  Mode mode = Mode::Owned;
  std::string ownSlot = "lid";
  std::string atomicFunction;
};

/// What the code at one point may use. A nested construct works on a copy.
struct Scope {
  Draft& draft;
  Random& random = draft.random;
  std::vector<Variable> variables;
  std::vector<Index> indexes;
  std::size_t idCount = 0; ///< The first indexes are the ids, which helper functions also have.
  std::vector<Jump> jumps;
  std::vector<Exchange> exchanges;
  std::string hash = "h"; ///< The work-item's running digest of the paths that it took and the values that it saw.
  Spread control = Spread::Launch;
  int depth = 0;
  bool inHelper = false;

  /// The scope inside a construct whose control depends on `spread`.
  Scope under(Spread spread) const {
    Scope inner = *this;
    inner.control = std::max(control, spread);
    for (Variable& variable : inner.variables)
      variable.control = std::max(variable.control, spread);
    for (Jump& jump : inner.jumps)
      jump.control = std::max(jump.control, spread);
    ++inner.depth;
    return inner;
  }

  bool allowsBarrier() const { return draft.usesBarriers && control <= Spread::Group; }

  /// Leans towards uniform control while that keeps barriers possible.
  Spread randomSpread() const {
    return random.choose<Spread>({
        {3, [] { return Spread::Launch; }},
        {when(draft.usesGroups, allowsBarrier() ? 8 : 1), [] { return Spread::Group; }},
        {when(draft.geometry.dimensions > 1, 2), [] { return Spread::Row; }},
        {8, [] { return Spread::Item; }},
    });
  }
};

template <class T, class Predicate> std::vector<T> filter(std::vector<T> values, const Predicate& keep) {
  std::erase_if(values, [&](const T& value) { return !keep(value); });
  return values;
}

} // namespace clarify::generator

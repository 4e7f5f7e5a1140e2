#pragma once

#include "generator/scope.hpp"

/// The productions from which kernels are made. They call each other recursively. Each gives source text that is well
/// defined for any data, and whose value depends on no more than the `Spread` asked for. Expressions have no side
/// effects, have exactly the type asked for, and bind as tightly as a cast.
namespace clarify::generator {

using fmt::format;
using Text = std::string;

// work_items.cpp
Geometry randomGeometry(Draft& draft);
/// Declares the ids `x`, `y`, `z` and `id`, from zero, and with groups `lid`, `group` and the group's size `n`.
Text declareIds(Scope& scope);

// indexes.cpp
/// A literal, or a kernel argument with this value.
Text number(const Scope& scope, int value);
Index index(const Scope& scope, Spread spread, int depth = 2);
Index indexBelow(const Scope& scope, Spread spread, int count);

// expressions.cpp
Text expression(const Scope& scope, Type type, Spread spread, int depth = 2);
Text combine(const Scope& scope, Type type, const Text& left, const Text& right);
Text condition(const Scope& scope, Spread spread, int depth = 1);

// memory.cpp
/// Consecutive elements that this work-item may read, and perhaps write, for as long as the scope lasts.
struct Span {
  Text pointer;
  Text space;
  Type type;
  int count = 1;
  bool writable = false;

  Text pointerType() const {
    return format("{}{}{}{}*", writable ? "" : "const ", space, space.empty() ? "" : " ", type);
  }
  Variable asVariable(const Text& name) const {
    return {name, {{"", type, count}}, Spread::Item, writable, 0, space, true};
  }
};
Span randomSpan(const Scope& scope);
/// Another span to which a pointer to `first` could point.
Span spanLike(const Scope& scope, const Span& first);
Text readMemory(const Scope& scope, Type type, Spread spread);
Text writeMemory(const Scope& scope);
Text updateCounter(const Scope& scope);

// variables.cpp
/// An lvalue, or a value.
struct Place {
  Text text;
  Type type;
};
Place placeIn(const Scope& scope, const Variable& variable, Spread spread);
Text assignTo(const Scope& scope, const Place& place, Spread spread);
Text declareValue(Scope& scope, Type type, Spread spread);
Text declareAggregate(Scope& scope);
Text declarePointer(Scope& scope);
Text assignVariable(const Scope& scope);
/// Mixes into the hash the variables after the first `skipped`.
Text hashVariables(const Scope& scope, std::size_t skipped);
Text hashValue(const Scope& scope, const Place& value);

// statements.cpp
Text statement(Scope& scope);
/// A few statements, with their variables hashed at the end.
Text statements(Scope scope);
Text braces(const Text& lines);

// loops.cpp
Text loop(const Scope& scope);

// calls.cpp
Text callHelper(Scope& scope);

// faults.cpp
void chooseFault(Draft& draft);
void declarePlantedMemory(Draft& draft);
bool allowsFault(const Scope& scope);
Text plantFault(const Scope& scope);

// cooperation.cpp
Text declareExchange(Scope& scope);
Text cooperate(Scope& scope);
Text readExchange(const Scope& scope, const Exchange& exchange, Spread spread);
Text writeExchange(const Scope& scope, const Exchange& exchange);

} // namespace clarify::generator

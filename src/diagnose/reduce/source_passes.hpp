#pragma once

#include "diagnose/reduce/syntax.hpp"

/// The ways to make a kernel's source smaller. None need keep its meaning, or even compile: a trial decides.
namespace clarify::reduce {

/// Edits that only make sense together.
struct Change {
  std::vector<Edit> edits;
  std::optional<std::size_t> droppedArgument; ///< Of the launch, when the kernel loses a parameter.
};

/// In the order of the source. They are tried from the last, so that a use goes before what it uses.
using Changes = std::vector<Change>;

/// One unit of the program that a launch runs.
struct Subject {
  const Syntax& syntax;
  std::string kernel;
  Tokens otherUnits;
};

// deletions.cpp

/// Functions, tables, types and macros that the kernel cannot reach.
Changes deleteUnreachable(const Subject& subject);
Changes deleteUnusedVariables(const Subject& subject);
/// With the argument in each call.
Changes deleteUnusedParameters(const Subject& subject);
/// Other than declarations, which go once they are unused. Each comes after those inside it.
Changes deleteStatements(const Subject& subject);
/// For each variable, all the statements of its function that name it.
Changes deleteUsesOfVariable(const Subject& subject);
/// Attributes, and qualifiers that only help the optimiser.
Changes deleteHints(const Subject& subject);
/// The second half of an initialiser list.
Changes shortenInitializers(const Subject& subject);
/// `if (c) A else B` and loops become `A`.
Changes keepFirstArm(const Subject& subject);
/// `if (c) A else B` becomes `if (c) A`, or `B`.
Changes deleteElse(const Subject& subject);
Changes keepElse(const Subject& subject);
/// Those of a block in a block, and those around a body of one statement.
Changes deleteBraces(const Subject& subject);

// expressions.cpp

/// `x + 0`, `x * 1`, `*&x`, and parentheses that group nothing.
Changes deleteIdentities(const Subject& subject);
/// An operation, a call or a cast becomes one of its operands.
Changes keepFirstOperand(const Subject& subject);
Changes keepLastOperand(const Subject& subject);
/// An expression becomes 1.
Changes makeConstant(const Subject& subject);

// inlining.cpp

/// Each takes a definition that is used once or is very short, puts it where it is used, and deletes it.
Changes inlineMacros(const Subject& subject);
Changes inlineFunctions(const Subject& subject);
Changes inlineVariables(const Subject& subject);

} // namespace clarify::reduce

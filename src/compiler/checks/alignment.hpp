#pragma once

#include "compiler/kernel.hpp"

namespace clarify::compiler {

/// Alignment: the address of a load, a store or an atomic operation must be a multiple of its type's alignment. It is
/// counted from the start of the object, so that the answer does not depend on where that happens to lie. The access
/// takes place all the same.
///
/// Not seen: copies of whole structs; a variable that is less aligned than the type that its start is cast to.
void checkAlignment(Kernel& kernel);

} // namespace clarify::compiler

#pragma once

#include "compiler/kernel.hpp"

namespace clarify::compiler {

/// Images: a read or a write must suit the image's channel type, and a sampler its coordinates and its function.
/// Coordinates must be inside the image unless an addressing mode covers them. An image that the kernel writes must not
/// be the one that it reads through another argument.
/// After a finding, a read outside gives the nearest pixel, a write there is dropped, and the kernel goes on.
///
/// Not seen: an image or a sampler that is chosen at run time.
void checkImages(Kernel& kernel);

} // namespace clarify::compiler

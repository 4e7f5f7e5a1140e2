#pragma once

#include <string>

/// The files of this copy of Clarify.
namespace clarify::runtime {

const std::string& compilerLibraryPath();

/// A digest that differs between any two builds of this library or the compiler's.
const std::string& buildIdentity();

/// "0.1.0+1a2b3c4d". It names the build, since applications key their caches of program binaries by it.
const std::string& driverVersion();

} // namespace clarify::runtime

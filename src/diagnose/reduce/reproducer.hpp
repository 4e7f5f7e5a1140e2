#pragma once

#include "diagnose/reduce/evidence.hpp"

namespace clarify::reduce {

/// A C program that needs only `cc repro.c -lOpenCL`. It exits with 1 if the driver fails in this way, with 0 if it is
/// right, and with 2 if it cannot run the command.
std::string reproducerOf(const Failure& failure);

} // namespace clarify::reduce

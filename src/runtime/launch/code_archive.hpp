#pragma once

#include "compiler/kernel_code.hpp"

/// The form in which specialisations and their code are kept in the cache.
namespace clarify::runtime {

std::string archive(const compiler::Specialization& facts);
std::string archive(const compiler::KernelCode& code);
compiler::KernelCode unarchiveCode(const std::string& bytes);

} // namespace clarify::runtime

#pragma once

#include "compiler/kernel_code.hpp"

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace clarify::compiler {

class Target;

/// The parameters of Kernel::function. One pointer for each of the kernel's own parameters comes last.
enum class Input : std::uint8_t {
  Frame,
  Worker,
  LocalMemory,
  PrivateMemory, ///< The gang's own.
  Tile,
  Gang,                  ///< Its index in the tile.
  Group,                 ///< Three ids.
  FirstItem = Group + 3, ///< Three ids: Primitive::Item of the gang's first lane.
  Parameters = FirstItem + 3,
};

/// A kernel on its way down the pipeline.
struct Kernel {
  const KernelInfo& info;
  const Specialization& launch;
  const Target& target;
  /// What one work-item does; after vectorisation, what one gang does.
  llvm::Function* function = nullptr;
  KernelCode code;
  /// Of Input::PrivateMemory.
  std::uint64_t gangPrivateBytes = 0;

  llvm::Argument* input(Input which, unsigned index = 0) const {
    return function->getArg(static_cast<unsigned>(which) + index);
  }
  /// The index of the kernel parameter that `value` is.
  std::optional<unsigned> parameterIndex(const llvm::Value* value) const;
  llvm::IntegerType* idType(llvm::LLVMContext& context) const {
    return llvm::IntegerType::get(context, launch.smallIds ? 32 : 64);
  }
  bool checks(Check check) const { return launch.checks.has(check); }

  /// Gives the index of a new site at `instruction`, or at the call of the built-in that it is part of.
  unsigned addSite(Site site, const llvm::Instruction& instruction);
};

inline bool isInLocalSpace(const llvm::Value* pointer) {
  return pointer->getType()->getPointerAddressSpace() == static_cast<unsigned>(AddressSpace::Local);
}

SourcePlace placeOf(const llvm::DILocation* location);

/// A field of the LaunchFrame or the WorkerFrame that does not change while the kernel runs.
llvm::Value* loadField(llvm::IRBuilderBase& builder, llvm::Value* frame, std::uint64_t offsetBytes, llvm::Type* type);
llvm::Value* fieldAddress(llvm::IRBuilderBase& builder, llvm::Value* base, std::uint64_t offsetBytes);

/// A variable in the entry block of the function being built.
llvm::AllocaInst* createVariable(llvm::IRBuilderBase& builder, llvm::Type* type);

/// Marks a global that belongs to Clarify rather than to the user, so that accesses to it are not checked.
inline constexpr const char* trustedAttribute = "clarify-trusted";

/// Marks a load that gives the start of an object whose size Specialization::smallMemory speaks of.
inline constexpr const char* objectStartMetadata = "clarify.object";

} // namespace clarify::compiler

/// `__clarify_math_<function>_<f or d>[_<accuracy>][.v<count>]` names a function of SLEEF. Scalars and short vectors go
/// through its narrowest vector form, and long ones through its widest, several times.
#include "compiler/library/library.hpp"

#include <fmt/format.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>

#include <dlfcn.h>

namespace clarify::compiler {
namespace {

using llvm::Value;

/// SLEEF's "finz" functions give the same bits as each other in every lane at every width, and so do its "cinz" ones,
/// which need no fused multiply-add. Its ordinary functions choose their method by looking at all lanes.
struct Variant {
  const char* family;
  const char* instructionSet;
  unsigned bits;
};

/// Narrowest first.
std::vector<Variant> variantsFor(const llvm::TargetMachine& target) {
  if (target.getTargetTriple().isAArch64())
    return {{"finz", "advsimd", 128}};
  const llvm::MCSubtargetInfo& processor = *target.getMCSubtargetInfo();
  if (!processor.checkFeatures("+avx2,+fma"))
    return {{"cinz", "sse2", 128}};
  std::vector<Variant> variants{{"finz", "avx2128", 128}, {"finz", "avx2", 256}};
  if (processor.checkFeatures("+avx512f"))
    variants.push_back({"finz", "avx512f", 512});
  return variants;
}

llvm::FunctionCallee declareSleef(llvm::Function& abstract, llvm::StringRef name, const Variant& variant) {
  llvm::Type* element = abstract.getReturnType()->getScalarType();
  const unsigned lanes = variant.bits / element->getScalarSizeInBits();
  const auto [function, rest] = name.split('.').first.split('_');
  const auto [precision, accuracy] = rest.split('_');
  const std::string symbol = fmt::format("Sleef_{}_{}{}{}_{}{}", variant.family, function.str(), precision.str(), lanes,
                                         accuracy.str(), variant.instructionSet);

  llvm::Type* vector = llvm::FixedVectorType::get(element, lanes);
  const llvm::SmallVector<llvm::Type*, 2> parameters(abstract.arg_size(), vector);
  llvm::FunctionCallee callee =
      abstract.getParent()->getOrInsertFunction(symbol, llvm::FunctionType::get(vector, parameters, false));
  auto* declaration = llvm::cast<llvm::Function>(callee.getCallee());
  declaration->setDoesNotAccessMemory();
  declaration->setDoesNotThrow();
  declaration->setWillReturn();
  return callee;
}

/// `lanes` elements of `value` from `first` on. Spare lanes repeat the others, since junk might take a slow path.
Value* slice(llvm::IRBuilder<>& builder, Value* value, unsigned first, unsigned lanes) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  if (!vector)
    return builder.CreateVectorSplat(lanes, value);
  llvm::SmallVector<int, 16> mask;
  for (unsigned lane = 0; lane < lanes; ++lane)
    mask.push_back(static_cast<int>((first + lane) % vector->getNumElements()));
  return builder.CreateShuffleVector(value, mask);
}

void lowerCall(llvm::CallInst& call, llvm::FunctionCallee sleef) {
  llvm::IRBuilder<> builder(&call);
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(call.getType());
  const unsigned count = vector ? vector->getNumElements() : 1;
  const unsigned lanes = llvm::cast<llvm::FixedVectorType>(sleef.getFunctionType()->getReturnType())->getNumElements();

  llvm::SmallVector<Value*, 4> parts;
  for (unsigned first = 0; first < count; first += lanes) {
    llvm::SmallVector<Value*, 2> arguments;
    for (Value* argument : call.args())
      arguments.push_back(slice(builder, argument, first, lanes));
    parts.push_back(builder.CreateCall(sleef, arguments));
  }
  Value* all = parts.size() == 1 ? parts[0] : llvm::concatenateVectors(builder, parts);
  call.replaceAllUsesWith(vector ? slice(builder, all, 0, count) : builder.CreateExtractElement(all, std::uint64_t{0}));
  call.eraseFromParent();
}

} // namespace

void lowerVectorMath(llvm::Module& module, const llvm::TargetMachine& target) {
  const std::vector<Variant> variants = variantsFor(target);
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    llvm::StringRef name = function.getName();
    if (!name.consume_front("__clarify_math_"))
      continue;
    const std::uint64_t bits = function.getReturnType()->getPrimitiveSizeInBits();
    const auto fitting = llvm::find_if(variants, [&](const Variant& variant) { return variant.bits >= bits; });
    const llvm::FunctionCallee sleef =
        declareSleef(function, name, fitting == variants.end() ? variants.back() : *fitting);
    for (llvm::User* user : llvm::make_early_inc_range(function.users()))
      lowerCall(*llvm::cast<llvm::CallInst>(user), sleef);
    function.eraseFromParent();
  }
}

void* findVectorMathSymbol(llvm::StringRef name) {
  return name.starts_with("Sleef_") ? dlsym(RTLD_DEFAULT, name.str().c_str()) : nullptr;
}

} // namespace clarify::compiler

#include "compiler/checks/source_notes.hpp"

#include "compiler/frontend/signed_vectors.hpp"
#include "compiler/library/library.hpp"
#include "compiler/library/signature.hpp"
#include "compiler/primitives.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

// A declaration is named "<prefix><letter>.<operation>.<type>".
constexpr StringLiteral prefix = "__clarify_note.";
constexpr const char* sourceMetadata = "clarify.source"; // Holds the alignment.
constexpr const char* printedMetadata = "clarify.printed";

char letterOf(Note::Kind kind) { return static_cast<char>('a' + static_cast<int>(kind)); }

std::string spell(Type* type, bool isSigned = true) {
  const unsigned bits = type->getScalarSizeInBits();
  if (type->isFPOrFPVectorTy())
    return bits == 16 ? "half" : bits == 32 ? "float" : "double";
  return std::string(isSigned ? "" : "u") + (bits <= 8 ? "char" : bits <= 16 ? "short" : bits <= 32 ? "int" : "long");
}

StringRef symbolOf(unsigned opcode) {
  switch (opcode) {
  case Instruction::Add:
  case Instruction::FAdd: return "+";
  case Instruction::Sub:
  case Instruction::FSub: return "-";
  case Instruction::Mul:
  case Instruction::FMul: return "*";
  case Instruction::SRem:
  case Instruction::URem: return "%";
  default: return "/";
  }
}

/// Whether an access reads an element of an array variable as another type: `*(local float4*)&tile[i]`. Clang then
/// claims only the alignment that it knows the element to have, as it does for a packed member.
bool castsElement(const Access& access) {
  // Not stripPointerCasts, which would also look through the zero offset of `vload4(0, &tile[i])`.
  Value* pointer = *access.pointer;
  auto* conversion = dyn_cast<AddrSpaceCastInst>(pointer);
  auto* element = dyn_cast<GetElementPtrInst>(conversion ? conversion->getPointerOperand() : pointer);
  if (!element || !(element->getName().starts_with("arrayidx") || element->getName().starts_with("add.ptr")))
    return false;
  return element->getResultElementType()->isSingleValueType() && element->getResultElementType() != access.type &&
         isa<AllocaInst, GlobalVariable>(getUnderlyingObject(element));
}

class Annotator {
public:
  Annotator(Function& function, CheckSet checks)
      : checks_(checks), arithmetic_(checks.has(Check::UndefinedArithmetic)),
        floating_(checks.has(Check::NonFinite) &&
                  (checks.has(Check::NonFiniteAnywhere) || function.hasFnAttribute(finiteMathAttribute))) {}

  void visit(Instruction& instruction) {
    if (instruction.hasMetadata(LLVMContext::MD_nosanitize))
      return;
    if (const Access access = accessOf(instruction))
      visitAccess(access);
    else if (isa<ExtractElementInst, InsertElementInst, MemCpyInst>(instruction) ||
             (instruction.isTerminator() && instruction.getNumSuccessors() > 1))
      markSource(instruction, 1);
    else if (auto* call = dyn_cast<CallInst>(&instruction))
      visitCall(*call);
    else if (arithmetic_ && isa<FPToSIInst, FPToUIInst>(instruction))
      note(instruction, Note::Kind::Conversion, spell(instruction.getType(), isa<FPToSIInst>(instruction)),
           spell(instruction.getOperand(0)->getType()), {instruction.getOperand(0)});
    else if (isa<FPTruncInst>(instruction))
      noteFloating(instruction, "convert_" + spell(instruction.getType()), instruction.operands());
    else if (auto* operation = dyn_cast<BinaryOperator>(&instruction))
      visitOperation(*operation);
  }

private:
  static void note(Instruction& at, Note::Kind kind, const Twine& operation, const Twine& type,
                   ArrayRef<Value*> operands) {
    IRBuilder<> builder(at.getNextNode());
    builder.SetCurrentDebugLocation(at.getDebugLoc());
    const std::string name = (prefix + Twine(letterOf(kind)) + "." + operation + "." + type).str();
    builder.CreateCall(at.getModule()->getOrInsertFunction(name, FunctionType::get(builder.getVoidTy(), true)),
                       operands);
  }

  static void markSource(Instruction& instruction, std::uint64_t alignment) {
    LLVMContext& context = instruction.getContext();
    instruction.setMetadata(
        sourceMetadata,
        MDNode::get(context, ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(context), alignment))));
  }

  void noteFloating(Instruction& result, const Twine& operation, User::op_range operands) const {
    if (!floating_ || !result.getType()->isFPOrFPVectorTy())
      return;
    SmallVector<Value*> values{&result};
    copy_if(operands, std::back_inserter(values),
            [](Value* operand) { return operand->getType()->isFPOrFPVectorTy(); });
    if (values.size() > 1)
      note(result, Note::Kind::Floating, operation, spell(values[1]->getType()), values);
  }

  static void visitAccess(const Access& access) {
    Instruction& instruction = *access.instruction;
    if (isa<AllocaInst>(access.pointer->get()))
      return;
    // Clang claims more than the type's alignment where it knows of a variable's.
    const std::uint64_t natural = PowerOf2Ceil(access.sizeBytes());
    markSource(instruction, isa<LoadInst, StoreInst>(instruction) && !castsElement(access)
                                ? std::min(natural, getLoadStoreAlignment(&instruction).value())
                                : natural);
  }

  void visitOperation(BinaryOperator& operation) const {
    const unsigned opcode = operation.getOpcode();
    const std::array operands{operation.getOperand(0), operation.getOperand(1)};
    Type* type = operation.getType();
    if (type->isFPOrFPVectorTy())
      return noteFloating(operation, symbolOf(opcode), operation.operands());
    if (!arithmetic_ || type->getScalarSizeInBits() > 64)
      return;
    if (operation.isIntDivRem())
      note(operation, Note::Kind::Division, symbolOf(opcode),
           spell(type, opcode == Instruction::SDiv || opcode == Instruction::SRem), operands);
    else if (isa<OverflowingBinaryOperator>(operation) && opcode != Instruction::Shl &&
             (operation.hasNoSignedWrap() || operation.hasMetadata(signedVectorMetadata)))
      note(operation, Note::Kind::SignedOperation, symbolOf(opcode), spell(type), operands);
  }

  void visitPrintf(CallInst& call) const {
    if (checks_.has(Check::PrintfFormat))
      note(call, Note::Kind::Printf, "printf", "", {call.getArgOperand(0), call.getArgOperand(2)});
    if (auto* arguments = dyn_cast<AllocaInst>(call.getArgOperand(1)))
      for (User* place : arguments->users())
        for (User* user : place->users())
          if (auto* store = dyn_cast<StoreInst>(user); store && place != &call)
            store->setMetadata(printedMetadata, MDNode::get(call.getContext(), {}));
  }

  void visitCall(CallInst& call) const {
    const Function* callee = call.getCalledFunction();
    if (call.getIntrinsicID() == Intrinsic::fmuladd)
      return noteFloating(call, "*+", call.args());
    if (!callee || callee->isIntrinsic() || callee->getSubprogram() || callee->getName().starts_with(prefix))
      return;
    if (callee->getName() == "__clarify_printf")
      return visitPrintf(call);
    const Signature signature = parseSignature(callee->getName());
    const StringRef name = signature.name;
    if (signature.parameters.empty())
      return;
    const ParameterType& first = signature.parameters.front();
    const SmallVector<Value*> operands(call.args());
    if (name.starts_with("read_image") || name.starts_with("write_image")) {
      note(call, Note::Kind::Image, name, first.element, operands);
    } else if (is_contained({"mul24", "mad24", "clamp", "smoothstep"}, name) && arithmetic_) {
      note(call, Note::Kind::Domain, name, spell(operands[0]->getType(), first.isSigned()), operands);
    } else {
      noteFloating(call, name, call.args());
    }
  }

  CheckSet checks_;
  bool arithmetic_;
  bool floating_;
};

} // namespace

void noteSource(llvm::Module& module, CheckSet checks) {
  for (Function& function : module) {
    if (!function.getSubprogram())
      continue;
    Annotator annotator(function, checks);
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
      annotator.visit(instruction);
  }
}

SmallVector<Note> findNotes(Function& function, Note::Kind kind) {
  SmallVector<Note> notes;
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<CallInst>(&instruction);
    StringRef name = call && call->getFunctionType()->isVarArg() ? call->getCalledOperand()->getName() : "";
    if (!name.consume_front(prefix) || name.front() != letterOf(kind))
      continue;
    const auto [operation, type] = name.drop_front(2).split('.');
    notes.push_back({call, operation, type});
  }
  return notes;
}

void takeNotes(Function& function, Note::Kind kind, function_ref<void(const Note&)> visit) {
  for (const Note& note : findNotes(function, kind)) {
    visit(note);
    note.call->eraseFromParent();
  }
}

bool isInSource(const Instruction& instruction) { return instruction.hasMetadata(sourceMetadata); }

void copySourceMark(const Instruction& original, Instruction& branch) {
  branch.setMetadata(sourceMetadata, original.getMetadata(sourceMetadata));
  branch.setDebugLoc(original.getDebugLoc());
}

bool isPrinted(const Instruction& instruction) { return instruction.hasMetadata(printedMetadata); }

std::uint64_t demandedAlignment(const MemoryUse& use) {
  if (const auto* copy = dyn_cast<MemCpyInst>(use.instruction); copy && isInSource(*copy))
    return (use.writes ? copy->getDestAlign() : copy->getSourceAlign()).valueOrOne().value();
  const MDNode* mark = use.instruction->getMetadata(sourceMetadata);
  return mark ? mdconst::extract<ConstantInt>(mark->getOperand(0))->getZExtValue() : 1;
}

} // namespace clarify::compiler

#include "compiler/prepare/bind_launch.hpp"

#include "builtins/group_scratch.h"
#include "builtins/image_view.h"
#include "compiler/jit/target.hpp"
#include "compiler/primitives.hpp"
#include "support/volume.hpp"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr auto localSpace = static_cast<unsigned>(AddressSpace::Local);

Function* usedBuiltin(const Kernel& kernel, StringRef name) {
  Function* function = kernel.function->getParent()->getFunction(("__clarify_" + name).str());
  return function && !function->use_empty() ? function : nullptr;
}

/// Replaces each call of a function of builtins/primitives.h by what `replace` builds in its place.
void replaceCalls(Kernel& kernel, StringRef name, function_ref<Value*(IRBuilder<>&, CallInst&)> replace) {
  Function* function = usedBuiltin(kernel, name);
  if (!function)
    return;
  for (User* user : make_early_inc_range(function->users())) {
    auto* call = cast<CallInst>(user);
    IRBuilder<> builder(call);
    Value* replacement = replace(builder, *call);
    replaceAndErase(call, call->getType()->isVoidTy() ? nullptr : replacement);
  }
}

void chooseTiling(Kernel& kernel) {
  const auto usesAny = [&](std::initializer_list<StringRef> names) {
    return any_of(names, [&](StringRef name) { return usedBuiltin(kernel, name) != nullptr; });
  };
  const bool hasLocalMemory = kernel.info.localBytes > 0 || any_of(kernel.info.parameters, [](const Parameter& p) {
                                return p.kind == ParameterKind::Pointer && p.space == AddressSpace::Local;
                              });
  const bool sharesInGroup = hasLocalMemory || usesAny({"barrier", "group_scratch"});
  const bool knowsGroup = usesAny({"local_id", "local_size", "enqueued_local_size", "group_id"});
  const Size3& local = kernel.launch.localSize;
  const bool narrowGroups = kernel.launch.uniformGroups && local[0] < kernel.target.lanes();

  Tiling& tiling = kernel.code.tiling;
  if (usesSubGroups(kernel)) {
    tiling = {.kind = Tiling::Kind::SubGroups, .items = {volume(local), 1, 1}};
  } else if (sharesInGroup || (knowsGroup && !narrowGroups)) {
    tiling = {.kind = Tiling::Kind::Groups, .items = local};
  } else {
    tiling = {.kind = Tiling::Kind::Gangs};
    kernel.code.dependsOnLocalSize = knowsGroup;
  }
}

/// The values of the work-item functions, built at the start of the kernel. They have Kernel::idType.
class WorkItemIds {
public:
  WorkItemIds(const Kernel& kernel, IRBuilder<>& builder)
      : kernel_(kernel), launch_(kernel.launch), builder_(builder), type_(kernel.idType(builder.getContext())) {}

  Value* globalSize(unsigned d) { return field(offsetof(LaunchFrame, globalSize), d, 1); }
  Value* groupCount(unsigned d) { return field(offsetof(LaunchFrame, groupCount), d, 1); }
  Value* globalOffset(unsigned d) {
    return launch_.zeroOffset ? constant(0) : field(offsetof(LaunchFrame, globalOffset), d, 0);
  }
  Value* localSize(unsigned d) { return constant(launch_.localSize[d]); }
  Value* enqueuedSize(unsigned d) { return constant(launch_.enqueuedLocalSize[d]); }

  Value* localId(unsigned d) {
    const Size3& size = launch_.localSize;
    if (kind() == Tiling::Kind::Gangs)
      return builder_.CreateURem(item(d), localSize(d));
    if (size[d] == 1)
      return constant(0);
    if (kind() == Tiling::Kind::Groups)
      return item(d);
    const std::uint64_t below = (d > 0 ? size[0] : 1) * (d > 1 ? size[1] : 1);
    return builder_.CreateURem(builder_.CreateUDiv(item(0), constant(below)), localSize(d));
  }

  Value* groupId(unsigned d) {
    if (d >= launch_.dimensions)
      return constant(0);
    return kind() == Tiling::Kind::Gangs ? builder_.CreateUDiv(item(d), localSize(d)) : kernel_.input(Input::Group, d);
  }

  Value* globalId(unsigned d) {
    const bool small = launch_.smallIds;
    Value* id = kind() == Tiling::Kind::Gangs
                    ? item(d)
                    : builder_.CreateAdd(builder_.CreateMul(groupId(d), enqueuedSize(d), "", small, small), localId(d),
                                         "", small, small);
    return launch_.zeroOffset ? id : builder_.CreateAdd(id, globalOffset(d), "", small, small);
  }

private:
  Tiling::Kind kind() const { return kernel_.code.tiling.kind; }
  Value* constant(std::uint64_t value) { return ConstantInt::get(type_, value); }

  Value* item(unsigned d) {
    if (d >= launch_.dimensions)
      return constant(0);
    CallInst* id = callPrimitive(builder_, Primitive::Item, type_, {builder_.getInt32(d)});
    const unsigned bits = type_->getBitWidth();
    if (kind() != Tiling::Kind::Gangs)
      id->addRangeRetAttr({APInt(bits, 0), APInt(bits, kernel_.code.tiling.items[d])});
    else if (launch_.smallIds)
      id->addRangeRetAttr({APInt(bits, 0), APInt(bits, Specialization::smallLimit)});
    return id;
  }

  Value* field(std::uint64_t offsetBytes, unsigned d, std::uint64_t unused) {
    if (d >= launch_.dimensions)
      return constant(unused);
    Value* value = loadField(builder_, kernel_.input(Input::Frame), offsetBytes + d * 8, builder_.getInt64Ty());
    return builder_.CreateTrunc(value, type_);
  }

  const Kernel& kernel_;
  const Specialization& launch_;
  IRBuilder<>& builder_;
  IntegerType* type_;
};

void bindWorkItemFunctions(Kernel& kernel, IRBuilder<>& start) {
  WorkItemIds ids(kernel, start);
  const std::pair<StringRef, Value* (WorkItemIds::*)(unsigned)> functions[] = {
      {"global_id", &WorkItemIds::globalId},         {"global_size", &WorkItemIds::globalSize},
      {"global_offset", &WorkItemIds::globalOffset}, {"local_id", &WorkItemIds::localId},
      {"local_size", &WorkItemIds::localSize},       {"enqueued_local_size", &WorkItemIds::enqueuedSize},
      {"group_id", &WorkItemIds::groupId},           {"num_groups", &WorkItemIds::groupCount}};
  for (const auto& [name, function] : functions) {
    std::array<Value*, 3> values{};
    const auto along = [&](unsigned d) {
      if (!values[d])
        values[d] = start.CreateZExt((ids.*function)(d), start.getInt64Ty(), "", /*IsNonNeg=*/true);
      return values[d];
    };
    replaceCalls(kernel, name, [&](IRBuilder<>& builder, CallInst& call) {
      Value* dimension = call.getArgOperand(0);
      if (auto* known = dyn_cast<ConstantInt>(dimension))
        return along(std::min<unsigned>(known->getZExtValue(), 2));
      Value* upper = builder.CreateSelect(builder.CreateICmpEQ(dimension, builder.getInt32(1)), along(1), along(2));
      return builder.CreateSelect(builder.CreateIsNull(dimension), along(0), upper);
    });
  }
  replaceCalls(kernel, "work_dim",
               [&](IRBuilder<>& builder, CallInst&) { return builder.getInt32(kernel.launch.dimensions); });
}

void bindGroupFunctions(Kernel& kernel, function_ref<void(CallInst&)> beforeSubGroupBarrier) {
  const auto barrier = [&](IRBuilder<>& builder, CallInst& call) -> Value* {
    Value* site = builder.getInt32(0);
    Value* agreement = builder.getInt64(0);
    if (kernel.checks(Check::BarrierDivergence)) {
      site = builder.getInt32(kernel.addSite({.kind = Site::Kind::Barrier}, call));
      agreement = builder.CreateAdd(builder.CreateMul(call.getArgOperand(1), builder.getInt64(257)),
                                    builder.CreateZExt(call.getArgOperand(0), builder.getInt64Ty()));
    }
    return callPrimitive(builder, Primitive::Barrier, builder.getVoidTy(), {site, agreement});
  };
  replaceCalls(kernel, "barrier", barrier);
  replaceCalls(kernel, "meet", [&](IRBuilder<>& builder, CallInst& call) {
    return kernel.checks(Check::BarrierDivergence) ? barrier(builder, call) : nullptr;
  });
  replaceCalls(kernel, "sub_group_size",
               [&](IRBuilder<>& builder, CallInst&) { return builder.getInt32(kernel.launch.subGroupSize); });
  replaceCalls(kernel, "sub_group_barrier", [&](IRBuilder<>& builder, CallInst& call) {
    beforeSubGroupBarrier(call);
    return callPrimitive(builder, Primitive::SubGroupBarrier, builder.getVoidTy());
  });
  for (const auto& [name, primitive] : {std::pair{"sub_group_ballot", Primitive::Ballot},
                                        {"sub_group_shuffle", Primitive::Shuffle},
                                        {"image_data", Primitive::ImageData}})
    replaceCalls(kernel, name, [&](IRBuilder<>& builder, CallInst& call) {
      return callPrimitive(builder, primitive, call.getType(), SmallVector<Value*>(call.args()));
    });

  GlobalVariable* scratch = nullptr;
  replaceCalls(kernel, "group_scratch", [&](IRBuilder<>& builder, CallInst& call) {
    if (!scratch) {
      const Size3& size = kernel.launch.enqueuedLocalSize;
      Type* type = ArrayType::get(builder.getInt64Ty(), GroupResultCount + volume(size));
      scratch = new GlobalVariable(*call.getModule(), type, false, GlobalValue::InternalLinkage, UndefValue::get(type),
                                   "group_scratch", nullptr, GlobalValue::NotThreadLocal, localSpace);
      scratch->addAttribute(trustedAttribute);
    }
    return scratch;
  });
}

void bindRuntimeCalls(Kernel& kernel) {
  Value* worker = kernel.input(Input::Worker);
  replaceCalls(kernel, "printf", [&](IRBuilder<>& builder, CallInst& call) {
    SmallVector<Value*> operands{worker};
    for (Value* operand : call.args())
      operands.push_back(builder.CreateAddrSpaceCast(operand, builder.getPtrTy()));
    Value* print = loadField(builder, worker, offsetof(WorkerFrame, print), builder.getPtrTy());
    const SmallVector<Type*> types(operands.size(), builder.getPtrTy());
    return builder.CreateCall(FunctionType::get(builder.getInt32Ty(), types, false), print, operands);
  });

  // A worker's local memory and its private memory are one block, in that order, and the WorkerFrame follows them.
  const auto between = [](IRBuilder<>& builder, Value* address, Value* begin, Value* end) {
    return builder.CreateAnd(builder.CreateICmpUGE(address, builder.CreatePtrToInt(begin, address->getType())),
                             builder.CreateICmpULT(address, builder.CreatePtrToInt(end, address->getType())));
  };
  const auto privateMemory = [&](IRBuilder<>& builder) {
    return loadField(builder, worker, offsetof(WorkerFrame, privateMemory), builder.getPtrTy());
  };
  replaceCalls(kernel, "is_local", [&](IRBuilder<>& builder, CallInst& call) {
    return between(builder, call.getArgOperand(0), kernel.input(Input::LocalMemory), privateMemory(builder));
  });
  replaceCalls(kernel, "is_private", [&](IRBuilder<>& builder, CallInst& call) {
    return between(builder, call.getArgOperand(0), privateMemory(builder), worker);
  });
}

Function* createBody(const Kernel& kernel, Function& original) {
  LLVMContext& context = original.getContext();
  Type* pointer = PointerType::get(context, 0);
  SmallVector<Type*> types(static_cast<unsigned>(Input::Tile), pointer);
  types.resize(static_cast<unsigned>(Input::Group), Type::getInt64Ty(context));
  types.resize(static_cast<unsigned>(Input::Parameters), kernel.idType(context));
  for (const Argument& parameter : original.args())
    types.push_back(parameter.getType()->isPointerTy() ? parameter.getType() : pointer);

  Function* body = Function::Create(FunctionType::get(Type::getVoidTy(context), types, false),
                                    Function::ExternalLinkage, "work_item", original.getParent());
  Target::configure(*body);
  body->setConvergent();
  body->addFnAttr(Attribute::NullPointerIsValid);
  AttrBuilder frame(context);
  frame.addAttribute(Attribute::NoAlias).addAttribute(Attribute::ReadOnly).addAlignmentAttr(alignof(LaunchFrame));
  body->addParamAttrs(static_cast<unsigned>(Input::Frame),
                      frame.addDereferenceableAttr(argumentOffsets(kernel.info).back()));
  body->splice(body->end(), &original);
  body->setSubprogram(original.getSubprogram());
  original.setSubprogram(nullptr);
  return body;
}

Value* bindParameter(const Kernel& kernel, IRBuilder<>& builder, Argument& parameter, std::uint64_t offsetBytes) {
  const unsigned index = parameter.getArgNo();
  const ParameterFacts& facts = kernel.launch.parameters[index];
  Value* frame = kernel.input(Input::Frame);
  Value* pointer = kernel.input(Input::Parameters, index);
  switch (kernel.info.parameters[index].kind) {
  case ParameterKind::Image: return pointer;
  case ParameterKind::Sampler: return ConstantInt::get(parameter.getType(), facts.value);
  case ParameterKind::Pointer:
    if (!facts.value)
      return pointer;
    return builder.CreatePtrAdd(
        pointer, loadField(builder, frame, offsetBytes + offsetof(PointerSlot, offsetBytes), builder.getInt64Ty()));
  case ParameterKind::Value: break;
  }
  if (Type* type = parameter.getParamByValType()) {
    // InstCombine removes the copy again if the kernel only reads it.
    AllocaInst* copy = builder.CreateAlloca(type, nullptr, kernel.info.parameters[index].name);
    copy->setAlignment(std::max(copy->getAlign(), parameter.getParamAlign().valueOrOne()));
    builder.CreateMemCpy(copy, copy->getAlign(), fieldAddress(builder, frame, offsetBytes),
                         commonAlignment(Align(alignof(LaunchFrame)), offsetBytes),
                         kernel.info.parameters[index].sizeBytes);
    return copy;
  }
  if (facts.known && parameter.getType()->isIntegerTy())
    return ConstantInt::get(parameter.getType(), facts.value);
  return loadField(builder, frame, offsetBytes, parameter.getType());
}

} // namespace

bool usesSubGroups(const Kernel& kernel) {
  return any_of(std::array{"sub_group_barrier", "sub_group_ballot", "sub_group_shuffle"},
                [&](StringRef name) { return usedBuiltin(kernel, name) != nullptr; });
}

void bindLaunch(Kernel& kernel, function_ref<void(CallInst&)> beforeSubGroupBarrier) {
  chooseTiling(kernel);
  Function& original = *kernel.function;
  kernel.function = createBody(kernel, original);

  // An instruction that outlives the replacements, to build in front of.
  BasicBlock& entry = kernel.function->getEntryBlock();
  IRBuilder<> start(&entry, entry.begin());
  start.SetInsertPoint(start.CreateAlloca(start.getInt8Ty()));
  start.SetCurrentDebugLocation({});

  const std::vector<std::uint64_t> offsets = argumentOffsets(kernel.info);
  for (Argument& parameter : original.args())
    parameter.replaceAllUsesWith(bindParameter(kernel, start, parameter, offsets[parameter.getArgNo()]));
  original.eraseFromParent();

  bindWorkItemFunctions(kernel, start);
  bindGroupFunctions(kernel, beforeSubGroupBarrier);
  bindRuntimeCalls(kernel);
}

void bindImageFormats(Kernel& kernel) {
  const auto bind = [&](StringRef name, unsigned shift, std::uint64_t offsetBytes) {
    replaceCalls(kernel, name, [&](IRBuilder<>& builder, CallInst& call) -> Value* {
      if (const auto index = kernel.parameterIndex(call.getArgOperand(0)))
        return builder.getInt32(static_cast<std::uint32_t>(kernel.launch.parameters[*index].value >> shift));
      return loadField(builder, call.getArgOperand(0), offsetBytes, builder.getInt32Ty());
    });
  };
  bind("image_channel_order", 32, offsetof(ImageView, channelOrder));
  bind("image_channel_type", 0, offsetof(ImageView, channelType));
}

} // namespace clarify::compiler

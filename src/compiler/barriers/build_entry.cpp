#include "compiler/barriers/build_entry.hpp"

#include "compiler/jit/target.hpp"
#include "compiler/prepare/root_addresses.hpp"
#include "compiler/primitives.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

class EntryBuilder : IRBuilder<> {
public:
  EntryBuilder(Kernel& kernel, const Regions& regions)
      : IRBuilder<>(kernel.function->getContext()), kernel_(kernel), regions_(regions), tiling_(kernel.code.tiling),
        id_(kernel.idType(Context)), inputs_(kernel.function->arg_size()),
        gangBytes_(alignTo(kernel.gangPrivateBytes + regions.contextBytes, limits::baseAlignmentBytes)) {
    for (const auto& [index, region] : enumerate(regions.regions))
      regionAfter_[region.barrier] = index;
  }

  Function* build() {
    createFunction();
    loadInputs();
    forEachTile([&] { regions_.inStep ? runInStep() : runUnproved(); });
    CreateRetVoid();
    kernel_.code.privateBytes =
        regions_.regions.size() > 1 ? tiling_.gangCount() * (gangBytes_ + sizeof(GangState)) : gangBytes_;
    return entry_;
  }

private:
  /// Builds what a gang does on stopping before a region, or at GangState::finished. `barrier` is null then.
  using Stop = function_ref<void(std::uint32_t region, CallInst* barrier)>;

  Value*& input(Input which, unsigned index = 0) { return inputs_[static_cast<unsigned>(which) + index]; }
  BasicBlock* createBlock() { return BasicBlock::Create(Context, "", entry_); }
  Value* frameField(std::uint64_t offsetBytes) {
    return loadField(*this, input(Input::Frame), offsetBytes, getInt64Ty());
  }

  void createFunction() {
    Type* pointer = getPtrTy();
    entry_ = Function::Create(FunctionType::get(getVoidTy(), {pointer, pointer, getInt64Ty(), getInt64Ty()}, false),
                              Function::ExternalLinkage, kernelEntryName, kernel_.function->getParent());
    Target::configure(*entry_);
    entry_->addFnAttr(Attribute::NullPointerIsValid);
    entry_->addParamAttrs(0, AttrBuilder(Context, kernel_.function->getAttributes().getParamAttrs(0)));
    entry_->addDereferenceableParamAttr(1, sizeof(WorkerFrame));
    SetInsertPoint(createBlock());
    for (Instruction& instruction : make_early_inc_range(kernel_.function->getEntryBlock()))
      if (isa<AllocaInst>(instruction))
        instruction.moveBefore(*GetInsertBlock(), GetInsertBlock()->end());
    for (const Regions::Carried& carried : regions_.carried) {
      Type* type = carried.variable->getAllocatedType();
      shared_.push_back(carried.offsetBytes ? Shared{} : Shared{CreateAlloca(type), CreateAlloca(type)});
    }
  }

  void loadInputs() {
    input(Input::Frame) = entry_->getArg(0);
    Value* worker = input(Input::Worker) = entry_->getArg(1);
    Value* local = input(Input::LocalMemory) = loadField(*this, worker, offsetof(WorkerFrame, localMemory), getPtrTy());
    privateMemory_ = loadField(*this, worker, offsetof(WorkerFrame, privateMemory), getPtrTy());
    const std::vector<std::uint64_t> offsets = argumentOffsets(kernel_.info);
    for (const auto& [index, parameter] : enumerate(kernel_.info.parameters)) {
      const Argument* argument = kernel_.input(Input::Parameters, index);
      if (argument->use_empty())
        continue;
      input(Input::Parameters, index) =
          parameter.space == AddressSpace::Local
              ? CreateAddrSpaceCast(CreatePtrAdd(local, frameField(offsets[index])), argument->getType())
              : loadField(*this, input(Input::Frame), offsets[index], argument->getType());
    }
  }

  /// Runs `body` at least once.
  void loop(Value* first, Value* end, function_ref<void(Value*)> body) {
    BasicBlock* before = GetInsertBlock();
    BasicBlock* header = createBlock();
    CreateBr(header);
    SetInsertPoint(header);
    PHINode* index = CreatePHI(getInt64Ty(), 2);
    body(index);
    Value* next = CreateAdd(index, getInt64(1), "", true, true);
    index->addIncoming(first, before);
    index->addIncoming(next, GetInsertBlock());
    BasicBlock* after = createBlock();
    CreateCondBr(CreateICmpULT(next, end), header, after);
    SetInsertPoint(after);
  }

  void forEachTile(function_ref<void()> body) {
    const unsigned last = kernel_.launch.dimensions - 1;
    const auto count = [&](unsigned d) { return frameField(offsetof(LaunchFrame, tileCount) + d * 8); };
    std::array<Value*, 3> position{}; // Variables, for all dimensions but a lone one.
    Value* rest = entry_->getArg(2);
    for (unsigned d = 0; last > 0 && d <= last; ++d) {
      position[d] = createVariable(*this, getInt64Ty());
      CreateStore(d == last ? rest : CreateURem(rest, count(d)), position[d]);
      rest = CreateUDiv(rest, count(d));
    }

    loop(entry_->getArg(2), entry_->getArg(3), [&](Value* tile) {
      input(Input::Tile) = tile;
      Value* carry = getTrue();
      for (unsigned d = 0; d < 3; ++d) {
        Value* here = d > last ? getInt64(0) : last == 0 ? tile : CreateLoad(getInt64Ty(), position[d]);
        enterTile(d, here);
        if (!position[d])
          continue;
        Value* next = CreateAdd(here, CreateZExt(carry, getInt64Ty()));
        carry = d == last ? getFalse() : CreateICmpEQ(next, count(d));
        CreateStore(CreateSelect(carry, getInt64(0), next), position[d]);
      }
      body();
    });
  }

  void enterTile(unsigned d, Value* position) {
    if (tiling_.kind == Tiling::Kind::Gangs) {
      input(Input::FirstItem, d) = CreateTrunc(CreateMul(position, getInt64(tiling_.gang.extent()[d])), id_);
      return;
    }
    if (!kernel_.launch.uniformGroups)
      position = CreateAdd(position, frameField(offsetof(LaunchFrame, firstGroup) + d * 8));
    input(Input::Group, d) = CreateTrunc(position, id_);
  }

  void forEachGang(function_ref<void()> body) {
    const auto enter = [&](Value* gang) {
      input(Input::Gang) = gang;
      const bool keepsMemory = regions_.regions.size() > 1;
      input(Input::PrivateMemory) =
          keepsMemory ? CreatePtrAdd(privateMemory_, CreateMul(gang, getInt64(gangBytes_))) : privateMemory_;
      const Size3 grid = tiling_.gangGrid();
      std::uint64_t left = tiling_.gangCount();
      for (unsigned d = 0; d < 3 && tiling_.kind != Tiling::Kind::Gangs; ++d) {
        left /= grid[d];
        Value* place = grid[d] == 1 ? getInt64(0) : left == 1 ? gang : CreateURem(gang, getInt64(grid[d]));
        input(Input::FirstItem, d) =
            CreateTrunc(CreateMul(place, getInt64(tiling_.gang.extent()[d]), "", true, true), id_);
        gang = CreateUDiv(gang, getInt64(grid[d]));
      }
      body();
    };
    if (tiling_.gangCount() == 1)
      enter(getInt64(0));
    else
      loop(getInt64(0), getInt64(tiling_.gangCount()), enter);
  }

  void runInStep() {
    AllocaInst* next = createVariable(*this, getInt32Ty());
    SmallVector<BasicBlock*> starts;
    for (std::size_t i = 0; i < regions_.regions.size(); ++i)
      starts.push_back(createBlock());
    BasicBlock* finished = createBlock();
    CreateBr(starts.front());

    for (const auto& [index, region] : enumerate(regions_.regions)) {
      SetInsertPoint(starts[index]);
      // Gangs read the shared values as they were at the barrier, while earlier gangs already write the next ones.
      for (const unsigned carried : region.carriedIn)
        if (const Shared& shared = shared_[carried]; shared.current)
          CreateStore(CreateLoad(shared.next->getAllocatedType(), shared.next), shared.current);
      SmallSetVector<std::uint32_t, 4> successors;
      forEachGang([&] {
        copyRegion(region, [&](std::uint32_t successor, CallInst*) {
          successors.insert(successor);
          CreateStore(getInt32(successor), next);
        });
      });
      const auto startOf = [&](std::uint32_t successor) {
        return successor == GangState::finished ? finished : starts[successor];
      };
      SwitchInst* dispatch = CreateSwitch(CreateLoad(getInt32Ty(), next),
                                          successors.empty() ? finished : startOf(successors.pop_back_val()));
      for (const std::uint32_t successor : successors)
        dispatch->addCase(getInt32(successor), startOf(successor));
    }
    SetInsertPoint(finished);
  }

  void runUnproved() {
    Value* states = fieldAddress(*this, privateMemory_, tiling_.gangCount() * gangBytes_);
    const auto stateField = [&](std::uint64_t offsetBytes) {
      return fieldAddress(*this, CreatePtrAdd(states, CreateMul(input(Input::Gang), getInt64(sizeof(GangState)))),
                          offsetBytes);
    };
    const auto stop = [&](std::uint32_t region, CallInst* barrier) {
      CreateStore(getInt32(region), stateField(offsetof(GangState, region)));
      if (!barrier)
        return;
      CreateStore(barrier->getArgOperand(0), stateField(offsetof(GangState, site)));
      CreateStore(barrier->getArgOperand(1), stateField(offsetof(GangState, agreement)));
      CreateStore(barrier->getArgOperand(2), stateField(offsetof(GangState, missingLanes)));
    };

    forEachGang([&] { stop(0, nullptr); });
    BasicBlock* round = createBlock();
    CreateBr(round);
    SetInsertPoint(round);
    forEachGang([&] {
      BasicBlock* stopped = createBlock();
      SwitchInst* dispatch = CreateSwitch(CreateLoad(getInt32Ty(), stateField(offsetof(GangState, region))), stopped);
      for (const auto& [index, region] : enumerate(regions_.regions)) {
        SetInsertPoint(createBlock());
        dispatch->addCase(getInt32(index), GetInsertBlock());
        copyRegion(region, stop);
        CreateBr(stopped);
      }
      SetInsertPoint(stopped);
    });

    Value* more = CreateCall(FunctionType::get(getInt8Ty(), {getPtrTy(), getPtrTy(), getInt64Ty()}, false),
                             loadField(*this, input(Input::Worker), offsetof(WorkerFrame, afterRegion), getPtrTy()),
                             {input(Input::Worker), states, input(Input::Tile)});
    BasicBlock* finished = createBlock();
    CreateCondBr(CreateIsNull(more), finished, round);
    SetInsertPoint(finished);
  }

  /// Copies a carried value from where it is kept to its variable, or back.
  void transfer(unsigned index, bool saves) {
    const Regions::Carried& carried = regions_.carried[index];
    Value* kept = saves ? shared_[index].next : shared_[index].current;
    if (carried.offsetBytes)
      kept = fieldAddress(*this, input(Input::PrivateMemory), kernel_.gangPrivateBytes + *carried.offsetBytes);
    LoadInst* load = CreateAlignedLoad(carried.variable->getAllocatedType(), saves ? carried.variable : kept, Align(1));
    StoreInst* store = CreateAlignedStore(load, saves ? kept : carried.variable, Align(1));
    (saves ? static_cast<Instruction*>(store) : load)->setMetadata(LLVMContext::MD_tbaa, aliasTag(Context, "context"));
  }

  void copyRegion(const Regions::Region& region, Stop stop) {
    const auto& blocks = region.blocks;
    ValueToValueMapTy copies;
    for (auto [argument, value] : zip_equal(kernel_.function->args(), inputs_))
      copies[&argument] = value ? value : PoisonValue::get(argument.getType());
    SmallVector<BasicBlock*> copied;
    for (BasicBlock* block : blocks) {
      copied.push_back(CloneBasicBlock(block, copies, "", entry_));
      copies[block] = copied.back();
      for (PHINode& phi : copied.back()->phis())
        phi.removeIncomingValueIf([&](unsigned i) { return !blocks.contains(phi.getIncomingBlock(i)); }, false);
    }
    remapInstructionsInBlocks(copied, copies);

    for (const unsigned carried : region.carriedIn)
      transfer(carried, false);
    CreateBr(copied.front());
    BasicBlock* after = createBlock();
    for (auto [block, copy] : zip_equal(blocks, copied)) {
      CallInst* barrier = barrierEnding(*copy);
      if (!barrier && !succ_empty(copy))
        continue;
      copy->getTerminator()->eraseFromParent();
      SetInsertPoint(copy);
      if (barrier) {
        const unsigned successor = regionAfter_.lookup(barrierEnding(*block));
        for (const unsigned carried : regions_.regions[successor].carriedIn)
          if (blocks.contains(regions_.carried[carried].definedIn))
            transfer(carried, true);
        stop(successor, barrier);
        barrier->eraseFromParent();
      } else {
        stop(GangState::finished, nullptr);
      }
      CreateBr(after);
    }
    SetInsertPoint(after);
  }

  struct Shared {
    AllocaInst* current = nullptr;
    AllocaInst* next = nullptr;
  };

  Kernel& kernel_;
  const Regions& regions_;
  const Tiling& tiling_;
  Type* id_;
  std::vector<Value*> inputs_;
  std::uint64_t gangBytes_;
  DenseMap<const CallInst*, unsigned> regionAfter_;
  std::vector<Shared> shared_; ///< By carried value.
  Function* entry_ = nullptr;
  Value* privateMemory_ = nullptr;
};

} // namespace

void buildEntry(Kernel& kernel, const Regions& regions) {
  Function* entry = EntryBuilder(kernel, regions).build();
  std::exchange(kernel.function, entry)->eraseFromParent();
}

} // namespace clarify::compiler

#include "compiler/vectorize/transfer.hpp"

#include "compiler/jit/target.hpp"
#include "compiler/vectorize/lookup.hpp"
#include "compiler/vectorize/streams.hpp"
#include "compiler/vectorize/transpose.hpp"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

using Odds = GangBuilder::Odds;

bool isFull(Value* maskRow) { return Mask{{maskRow}}.isFull(); }

/// Picks the cheapest way that the addresses allow: whole vectors and shuffles if the records lie close together at a
/// known stride; the same behind a test if that stride is only likely; by permuting a small table; otherwise a lane at
/// a time.
class TransferBuilder {
public:
  TransferBuilder(GangBuilder& gang, const Transfer& transfer)
      : gang_(gang), transfer_(transfer), target_(gang.kernel.target), rows_(transfer.mask.rows.size()),
        elementBytes_(gang.GetInsertBlock()->getDataLayout().getTypeStoreSize(transfer.element)),
        stores_(transfer.stores), vectorType_(gang.acrossLanes(transfer.element)),
        shape_(transfer.linear ? transfer.linear->shape : gang.shapes.of(transfer.address)),
        masks_(transfer.mask.rows) {}

  Values build() {
    const auto apart = [&] { return forRows([&](unsigned row) { return moveLanes(row); }); };
    const auto together = [&] {
      return forRows([&](unsigned row) { return isShared() ? loadShared(row) : moveBlock(row); });
    };
    if (!canMoveTogether() || !(isShared() || transfer_.mask.isFull() || target_.hasMaskedAccess(elementBytes_)))
      return apart();
    const bool known = !isUncertain() || gang_.path == GangBuilder::Path::Fast;
    return gang_.choose(known ? gang_.getTrue() : isAsLikely(), Odds::Likely, together, apart);
  }

  bool isUncertain() const { return shape_.kind != Shape::Kind::Strided && canMoveTogether(); }

  Value* isAsLikely() {
    Mask strays;
    for (unsigned row = 0; row < rows_; ++row) {
      Value* actual = uncertainPart(row);
      Value* expected = gang_.stridedFrom(gang_.CreateExtractElement(actual, std::uint64_t{0}),
                                          transfer_.linear ? strideOfTerms(false) : shape_.stride);
      strays.rows.push_back(gang_.both(masks_[row], gang_.CreateICmpNE(actual, expected)));
    }
    return gang_.CreateNot(gang_.any(strays));
  }

private:
  bool isShared() const { return shape_.stride == 0 && !stores_; }
  bool canMoveTogether() const {
    return shape_.kind != Shape::Kind::Varying &&
           (isShared() || movesAsBlock(target_, shape_.stride, elementBytes_, transfer_.count));
  }

  Values forRows(function_ref<Values(unsigned)> move) {
    Values loaded;
    for (unsigned row = 0; row < rows_; ++row)
      loaded.append(move(row));
    return loaded;
  }

  Value* tagged(Instruction* access) const {
    access->setMetadata(LLVMContext::MD_tbaa, transfer_.aliasTag);
    return access;
  }
  Values storedIn(unsigned row) const {
    return Values(ArrayRef(transfer_.stored).slice(row * transfer_.count, transfer_.count));
  }

  // Addresses.

  /// The sum of the terms that have a base, as a scalar; or of the others, as a vector. Null if there are none.
  Value* sumTerms(unsigned row, bool withBase) {
    Value* sum = nullptr;
    for (const auto& [value, factor] : transfer_.linear->terms) {
      if (gang_.shapes.of(value).hasBase() != withBase)
        continue;
      Value* term = withBase ? gang_.base(value, row) : gang_.vector(value, row);
      term = gang_.CreateTrunc(term, term->getType()->getWithNewBitWidth(32));
      term = factor == 1 ? term : gang_.CreateMul(term, ConstantInt::getSigned(term->getType(), factor));
      sum = sum ? gang_.CreateAdd(sum, term) : term;
    }
    return sum;
  }

  std::int64_t strideOfTerms(bool withBase) const {
    std::uint32_t stride = 0;
    for (const auto& [value, factor] : transfer_.linear->terms)
      if (const Shape shape = gang_.shapes.of(value); shape.hasBase() == withBase)
        stride += static_cast<std::uint32_t>(shape.stride) * factor;
    return static_cast<std::int32_t>(stride);
  }

  /// The part of the addresses whose stride is not certain. An idle lane's may be poison.
  Value* uncertainPart(unsigned row) {
    if (uncertain_.empty())
      for (unsigned i = 0; i < rows_; ++i)
        uncertain_.push_back(
            gang_.CreateFreeze(transfer_.linear ? sumTerms(i, false) : gang_.vector(transfer_.address, i)));
    return uncertain_[row];
  }

  Value* linearStart() {
    return fieldAddress(gang_, gang_.base(transfer_.linear->root, 0), transfer_.linear->offsetBytes);
  }
  Value* atIndex(Value* index) {
    return gang_.CreateGEP(gang_.getIntNTy(transfer_.linear->scaleBytes * 8), linearStart(), index);
  }

  /// The address in lane 0, once the stride is known to hold.
  Value* firstAddress(unsigned row) {
    const bool certain = shape_.kind == Shape::Kind::Strided;
    Value* rest = certain ? nullptr : gang_.CreateExtractElement(uncertainPart(row), std::uint64_t{0});
    if (!transfer_.linear)
      return certain ? gang_.base(transfer_.address, row) : rest;
    Value* index = sumTerms(row, true);
    index = index && rest ? gang_.CreateAdd(index, rest) : index ? index : rest;
    return atIndex(index ? index : gang_.getInt32(0));
  }

  Value* laneIndices(unsigned row) {
    Value* regular = sumTerms(row, true);
    Value* rest = sumTerms(row, false);
    if (!regular && rest)
      return rest;
    regular = gang_.stridedFrom(regular ? regular : gang_.getInt32(0), strideOfTerms(true));
    return rest ? gang_.CreateAdd(regular, rest) : regular;
  }

  Value* laneAddresses(unsigned row) {
    return transfer_.linear ? atIndex(laneIndices(row)) : gang_.vector(transfer_.address, row);
  }

  /// A pointer for each lane. Those outside the mask point at dummy memory.
  Values lanePointers(unsigned row) {
    Value* mask = masks_[row];
    Values pointers;
    if (isFull(mask) && shape_.kind == Shape::Kind::Strided) {
      Value* first = firstAddress(row);
      for (unsigned lane = 0; lane < gang_.lanes; ++lane)
        pointers.push_back(fieldAddress(gang_, first, lane * shape_.stride));
      return pointers;
    }
    const bool byIndex = isFull(mask) && transfer_.linear;
    Value* vector = byIndex ? laneIndices(row) : laneAddresses(row);
    Type* type = vector->getType()->getScalarType();
    if (!isFull(mask))
      vector = gang_.CreateSelect(mask, vector, gang_.splat(gang_.dummyMemory(stores_, type)));
    Value* buffer = gang_.spill(vector, 0);
    for (unsigned lane = 0; lane < gang_.lanes; ++lane) {
      Value* value = gang_.CreateLoad(type, gang_.CreateConstGEP1_64(type, buffer, lane));
      pointers.push_back(byIndex ? atIndex(value) : value);
    }
    return pointers;
  }

  // The ways to move a row.

  Values loadShared(unsigned row) {
    Value* mask = masks_[row];
    Value* first = firstAddress(row);
    first = gang_.CreateSelect(gang_.anyInRow(mask), first, gang_.dummyMemory(false, first->getType()));
    Values loaded;
    for (unsigned i = 0; i < transfer_.count; ++i) {
      Value* place = gang_.CreateConstGEP1_64(transfer_.element, first, i);
      Value* value = gang_.splat(tagged(gang_.CreateAlignedLoad(transfer_.element, place, Align(1))));
      loaded.push_back(gang_.CreateSelect(mask, value, Constant::getNullValue(vectorType_)));
    }
    return loaded;
  }

  /// Frozen, because InstCombine in LLVM 22 folds a select on the same mask into the load and moves the load down to
  /// the select, past any stores between them.
  Value* loadMasked(Value* address, Value* mask) {
    return gang_.CreateFreeze(
        tagged(gang_.CreateMaskedLoad(vectorType_, address, Align(1), mask, Constant::getNullValue(vectorType_))));
  }

  void prefetch(Value* address) {
    // For reading, into all levels of the data cache.
    gang_.CreateIntrinsic(Intrinsic::prefetch, {address->getType()},
                          {gang_.CreateFreeze(address), gang_.getInt32(0), gang_.getInt32(3), gang_.getInt32(1)});
  }

  Values moveBlock(unsigned row) {
    Value* mask = masks_[row];
    const unsigned lanes = gang_.lanes;
    const unsigned spacing = std::abs(shape_.stride) / elementBytes_;
    const auto inMemoryOrder = [&](Value* vector) {
      return shape_.stride < 0 ? gang_.CreateVectorReverse(vector) : vector;
    };
    Value* lowest = fieldAddress(gang_, firstAddress(row), std::min<std::int64_t>(shape_.stride, 0) * (lanes - 1));
    Value* laneMask = isFull(mask) ? gang_.splat(mask) : inMemoryOrder(gang_.splat(mask));

    Values records;
    if (stores_) {
      Values components(spacing, PoisonValue::get(vectorType_));
      transform(storedIn(row), components.begin(), inMemoryOrder);
      records = interleave(gang_, components);
    }
    for (unsigned part = 0; part < spacing; ++part) {
      // The gaps between records must not be written, and those at the ends may lie outside the object.
      SmallVector<int, 16> owners;
      for (unsigned i = part * lanes; i < (part + 1) * lanes; ++i)
        owners.push_back(i % spacing < transfer_.count ? i / spacing : lanes);
      Value* partMask = gang_.CreateShuffleVector(laneMask, Constant::getNullValue(laneMask->getType()), owners);
      const bool whole = isFull(partMask) || (!stores_ && isFull(mask) && part + 1 < spacing);
      Value* place = gang_.CreateConstGEP1_64(vectorType_, lowest, part);
      if (transfer_.prefetches && part * lanes * elementBytes_ % cacheLineBytes == 0)
        prefetch(fieldAddress(gang_, place, prefetchDistanceBytes));
      if (stores_)
        tagged(whole ? static_cast<Instruction*>(gang_.CreateAlignedStore(records[part], place, Align(1)))
                     : gang_.CreateMaskedStore(records[part], place, Align(1), partMask));
      else
        records.push_back(whole ? tagged(gang_.CreateAlignedLoad(vectorType_, place, Align(1)))
                                : loadMasked(place, partMask));
    }
    if (stores_)
      return {};
    Values components = deinterleave(gang_, records);
    components.truncate(transfer_.count);
    transform(components, components.begin(), inMemoryOrder);
    return components;
  }

  Values moveLanes(unsigned row) {
    if (transfer_.count > 1)
      return stores_ ? storeRecords(row) : loadRecords(row);
    const unsigned vectors = stores_ || !transfer_.linear ? 0
                                                          : countTableVectors(gang_.kernel, gang_.shapes, gang_.lanes,
                                                                              *transfer_.linear, elementBytes_);
    if (vectors > 0)
      return loadFromTable(row, vectors);
    // Separate loads are faster than a gather instruction, but many times larger.
    return moveElements(row,
                        isFull(masks_[row]) && gang_.path == GangBuilder::Path::Fast && gang_.spendOnSeparateLanes());
  }

  Values loadFromTable(unsigned row, unsigned vectors) {
    const LinearAddress& linear = *transfer_.linear;
    Value* startBytes = gang_.getInt32(linear.offsetBytes);
    Value* offsetsBytes = gang_.splat(gang_.getInt32(0));
    for (const auto& [value, factor] : linear.terms) {
      Value*& sum = gang_.shapes.of(value).isRowUniform() ? startBytes : offsetsBytes;
      Value* term = gang_.CreateTrunc(gang_.natural(value, row), sum->getType());
      sum = gang_.CreateAdd(
          sum,
          gang_.CreateMul(term, ConstantInt::getSigned(sum->getType(), SignExtend64<32>(factor * linear.scaleBytes))));
    }
    startBytes = isa<Constant>(startBytes) ? startBytes : gang_.CreateFreeze(startBytes);
    const auto permute = [&] {
      Value* start = gang_.CreatePtrAdd(gang_.base(linear.root, 0), gang_.CreateZExt(startBytes, gang_.getInt64Ty()));
      Type* type = offsetsBytes->getType();
      Values table;
      for (unsigned i = 0; i < vectors; ++i)
        table.push_back(tagged(gang_.CreateAlignedLoad(type, gang_.CreateConstGEP1_64(type, start, i), Align(1))));
      Value* loaded = lookUp(gang_, table, gang_.CreateFreeze(offsetsBytes), transfer_.element);
      return Values{gang_.CreateSelect(masks_[row], loaded, Constant::getNullValue(vectorType_))};
    };
    return gang_.choose(holdsTable(gang_, linear.root, startBytes, vectors), Odds::Likely, permute,
                        [&] { return moveElements(row, false); });
  }

  Values moveElements(unsigned row, bool spellsOut) {
    Value* mask = masks_[row];
    if (!spellsOut && target_.hasGather(elementBytes_) && (!stores_ || target_.hasMaskRegisters())) {
      if (stores_) {
        tagged(gang_.CreateMaskedScatter(transfer_.stored[row], laneAddresses(row), Align(elementBytes_),
                                         gang_.splat(mask)));
        return {};
      }
      return {tagged(gang_.CreateMaskedGather(vectorType_, laneAddresses(row), Align(elementBytes_), gang_.splat(mask),
                                              Constant::getNullValue(vectorType_)))};
    }

    Value* loaded = PoisonValue::get(vectorType_);
    const Values pointers = lanePointers(row);
    for (const auto& [lane, pointer] : enumerate(pointers)) {
      if (stores_)
        tagged(gang_.CreateAlignedStore(gang_.CreateExtractElement(transfer_.stored[row], lane), pointer, Align(1)));
      else
        loaded = gang_.CreateInsertElement(loaded,
                                           tagged(gang_.CreateAlignedLoad(transfer_.element, pointer, Align(1))), lane);
    }
    return stores_ ? Values() : Values{loaded};
  }

  Value* slice(Value* vector, unsigned first, unsigned count, unsigned padding = 0) {
    return gang_.CreateShuffleVector(vector, createSequentialMask(first, count, padding));
  }

  Values loadRecords(unsigned row) {
    const unsigned count = transfer_.count;
    const unsigned padded = PowerOf2Ceil(count);
    Values own;
    for (Value* pointer : lanePointers(row)) {
      Value* record =
          tagged(gang_.CreateAlignedLoad(FixedVectorType::get(transfer_.element, count), pointer, Align(1)));
      own.push_back(slice(record, 0, count, padded - count));
    }
    Values records;
    for (unsigned first = 0; first < padded * gang_.lanes; first += gang_.lanes)
      records.push_back(padded >= gang_.lanes
                            ? slice(own[first / padded], first % padded, gang_.lanes)
                            : concatenateVectors(gang_, ArrayRef(own).slice(first / padded, gang_.lanes / padded)));
    Values components = deinterleave(gang_, records);
    components.truncate(count);
    return components;
  }

  Values storeRecords(unsigned row) {
    const unsigned padded = PowerOf2Ceil(transfer_.count);
    Values components = storedIn(row);
    components.resize(padded, PoisonValue::get(vectorType_));
    const Values records = interleave(gang_, components);
    const Values pointers = lanePointers(row);
    for (const auto& [lane, pointer] : enumerate(pointers)) {
      const unsigned first = lane * padded;
      Value* source =
          padded <= gang_.lanes
              ? records[first / gang_.lanes]
              : concatenateVectors(gang_, ArrayRef(records).slice(first / gang_.lanes, padded / gang_.lanes));
      tagged(gang_.CreateAlignedStore(slice(source, first % gang_.lanes, transfer_.count), pointer, Align(1)));
    }
    return {};
  }

  GangBuilder& gang_;
  const Transfer& transfer_;
  const Target& target_;
  unsigned rows_;
  unsigned elementBytes_;
  bool stores_;
  FixedVectorType* vectorType_;
  Shape shape_;
  Values masks_;
  Values uncertain_;
};

} // namespace

bool movesAsBlock(const Target& target, std::int64_t strideBytes, unsigned elementBytes, unsigned count) {
  if (!isInt<16>(strideBytes) || strideBytes % elementBytes != 0)
    return false;
  const unsigned spacing = std::abs(strideBytes) / elementBytes;
  if (spacing == count)
    return true;
  return spacing > count && spacing <= std::max(4U, 2 * count) && spacing <= 16 && target.hasMaskedAccess(elementBytes);
}

Values uncertainParts(GangBuilder& gang, const Transfer& transfer) {
  if (!TransferBuilder(gang, transfer).isUncertain())
    return {};
  if (!transfer.linear)
    return {transfer.address};
  Values parts;
  for (const LinearAddress::Term& term : transfer.linear->terms)
    if (!gang.shapes.of(term.value).hasBase())
      parts.push_back(term.value);
  return parts;
}

Value* isAsLikely(GangBuilder& gang, Transfer transfer, const Mask& mask) {
  transfer.mask = mask;
  TransferBuilder builder(gang, transfer);
  return builder.isUncertain() ? builder.isAsLikely() : gang.getTrue();
}

Values buildTransfer(GangBuilder& gang, const Transfer& transfer) { return TransferBuilder(gang, transfer).build(); }

} // namespace clarify::compiler

#include "runtime/launch/code_archive.hpp"

#include "support/byte_archive.hpp"

#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

// Structured bindings name the members, so that a new one that is left out here does not compile.
namespace clarify::compiler {

template <class Archive> void serialize(Archive& archive, GangShape& gang) {
  auto& [lanes, rows, laneDimension, rowDimension] = gang;
  archive(lanes, rows, laneDimension, rowDimension);
}

template <class Archive> void serialize(Archive& archive, ParameterFacts& facts) {
  auto& [aliasClass, value, known, contents, readOnly, writeOnly, hasMarks, localBytesPerItem] = facts;
  archive(aliasClass, value, known, contents, readOnly, writeOnly, hasMarks, localBytesPerItem);
}

template <class Archive> void serialize(Archive& archive, Inspection& inspection) {
  auto& [profiles, traced, stopped, sourcePaths] = inspection;
  archive(profiles, traced, stopped, sourcePaths);
}

template <class Archive> void save(Archive& archive, const Specialization& facts) {
  const auto& [kernel, checks, plain, gang, inspection, subGroupSize, dimensions, local, enqueued, global,
               uniformGroups, zeroOffset, withinRanges, smallIds, smallMemory, suppliesValues, refutedClaims,
               parameters] = facts;
  archive(kernel, checks.bits(), plain, gang, inspection, subGroupSize, dimensions, local, enqueued, global,
          uniformGroups, zeroOffset, withinRanges, smallIds, smallMemory, suppliesValues, refutedClaims, parameters);
}

template <class Archive> void serialize(Archive& archive, SourcePlace& place) {
  auto& [file, line, column] = place;
  archive(file, line, column);
}

template <class Archive> void serialize(Archive& archive, MemoryObject& object) {
  auto& [kind, name, space, parameter, size] = object;
  archive(kind, name, space, parameter, size);
}

template <class Archive> void serialize(Archive& archive, Site& site) {
  auto& [kind, place, callers, writes, access, scale, offset, length, subscript, subscripts, object, operation,
         operandType] = site;
  archive(kind, place, callers, writes, access, scale, offset, length, subscript, subscripts, object, operation,
          operandType);
}

template <class Archive> void serialize(Archive& archive, ValueOrigin& origin) {
  auto& [name, place, space, parameter, accesses] = origin;
  archive(name, place, space, parameter, accesses);
}

template <class Archive> void serialize(Archive& archive, RangeStep& step) {
  auto& [kind, bits, a, b] = step;
  archive(kind, bits, a, b);
}

template <class Archive> void serialize(Archive& archive, RangeDemand& demand) {
  auto& [step, low, high] = demand;
  archive(step, low, high);
}

template <class Archive> void serialize(Archive& archive, RangeProgram& program) {
  auto& [steps, demands] = program;
  archive(steps, demands);
}

template <class Archive> void serialize(Archive& archive, Tiling& tiling) {
  auto& [kind, gang, items] = tiling;
  archive(kind, gang, items);
}

template <class Archive> void serialize(Archive& archive, Tally& tally) {
  auto& [parameter, kind, elementBytes] = tally;
  archive(parameter, kind, elementBytes);
}

template <class Archive> void serialize(Archive& archive, SharedObject& shared) {
  auto& [object, pool, granule, recordsAllStores] = shared;
  archive(object, pool, granule, recordsAllStores);
}

template <class Archive> void serialize(Archive& archive, ShadowedAccess& access) {
  auto& [site, object, bytes, barriersBefore, scope, updates, inCopy, followsMeeting, addressSources] = access;
  archive(site, object, bytes, barriersBefore, scope, updates, inCopy, followsMeeting, addressSources);
}

template <class Archive> void serialize(Archive& archive, LaunchValue& value) {
  auto& [kind, index] = value;
  archive(kind, index);
}

template <class Archive> void serialize(Archive& archive, IndexTerm& term) {
  auto& [variable, values, factor] = term;
  archive(variable, values, factor);
}

template <class Archive> void serialize(Archive& archive, AffineAccess::Bound& condition) {
  auto& [value, limit, isLower] = condition;
  archive(value, limit, isLower);
}

template <class Archive> void serialize(Archive& archive, DerivedValue& value) {
  auto& [kind, operand, divisor] = value;
  archive(kind, operand, divisor);
}

template <class Archive> void serialize(Archive& archive, AffineAccess::Split& split) {
  auto& [dividend, divisor, byMask] = split;
  archive(dividend, divisor, byMask);
}

template <class Archive> void serialize(Archive& archive, AffineAccess& access) {
  auto& [object, bytes, writes, offset, conditions, split] = access;
  archive(object, bytes, writes, offset, conditions, split);
}

template <class Archive> void serialize(Archive& archive, ConcurrencyPlan& plan) {
  auto& [claims, derivedValues, wantedValues, objects, accesses, memories, decidingMemories, steering, usesFrame,
         countsEpochs, countsSubEpochs, synchronizes, waits] = plan;
  archive(claims, derivedValues, wantedValues, objects, accesses, memories, decidingMemories, steering, usesFrame,
          countsEpochs, countsSubEpochs, synchronizes, waits);
}

template <class Archive> void serialize(Archive& archive, KernelCode& code) {
  auto& [error, object, tiling, rivalGang, dependsOnLocalSize, isDraft, compileSeconds, localBytes, privateBytes,
         ranges, origins, unfollowedBuffers, tallies, sites, objects, concurrency, inspection] = code;
  archive(error, object, tiling, rivalGang, dependsOnLocalSize, isDraft, compileSeconds, localBytes, privateBytes,
          ranges, origins, unfollowedBuffers, tallies, sites, objects, concurrency);
}

} // namespace clarify::compiler

namespace clarify::runtime {

std::string archive(const compiler::Specialization& facts) { return toBytes(facts); }
std::string archive(const compiler::KernelCode& code) { return toBytes(code); }

compiler::KernelCode unarchiveCode(const std::string& bytes) { return fromBytes<compiler::KernelCode>(bytes); }

} // namespace clarify::runtime

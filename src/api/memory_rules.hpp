#pragma once

#include "api/enqueue.hpp"
#include "runtime/memory.hpp"

/// The rules that buffers, images and shared virtual memory have in common.
namespace clarify::api {

inline constexpr cl_mem_flags kernelAccessFlags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;

void requireKnownMemoryFlags(cl_mem_flags flags, cl_mem_flags others = 0);
void requireOneKernelAccess(cl_mem_flags flags);
void requireAllocatable(std::size_t sizeBytes, cl_int code);

/// For an object with memory of its own, or lent.
runtime::MemorySource sourceFromHost(const cl_mem_properties* properties, cl_mem_flags flags, void* hostPointer);
/// For an object within another, whose flags it may narrow and otherwise inherits.
runtime::MemorySource sourceFromParent(const cl_mem_properties* properties, cl_mem_flags flags, Ref<Memory> parent);

void requireHostReadable(const Memory& memory);
void requireHostWritable(const Memory& memory);
void requireRange(const Memory& buffer, const char* name, std::size_t offsetBytes, std::size_t sizeBytes);
void requireNoOverlap(const Placement& to, const Placement& from, const Size3& extent);
void requireMapFlags(cl_map_flags flags);
void requireMigrationFlags(cl_mem_migration_flags flags);

runtime::Pattern readPattern(const void* pattern, std::size_t patternBytes, std::size_t sizeBytes);
/// An `origin`.
Size3 readTriple(const size_t* values, const char* name);
/// A `region`, which has no zero.
Size3 readRegion(const size_t* values);
/// "(4, 2, 1)"
std::string formatSizes(const Size3& sizes, unsigned count = 3);

/// Enqueues the map of `memory` that starts at `pointer`.
void* submitMap(Enqueue& enqueue, cl_command_type type, cl_bool blocking, cl_map_flags flags, Memory& memory,
                Placement mapped, size_t sizeBytes = 0);

} // namespace clarify::api

#include "api/memory_rules.hpp"

#include "api/capabilities.hpp"
#include "api/property_list.hpp"
#include "support/volume.hpp"

#include <bit>

namespace clarify::api {
namespace {

constexpr cl_mem_flags hostAccessFlags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags hostPointerFlags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// Of one flag of access.
const char* flagName(cl_mem_flags flag) {
  switch (flag) {
  case CL_MEM_WRITE_ONLY: return "CL_MEM_WRITE_ONLY";
  case CL_MEM_READ_ONLY: return "CL_MEM_READ_ONLY";
  case CL_MEM_HOST_WRITE_ONLY: return "CL_MEM_HOST_WRITE_ONLY";
  case CL_MEM_HOST_READ_ONLY: return "CL_MEM_HOST_READ_ONLY";
  case CL_MEM_HOST_NO_ACCESS: return "CL_MEM_HOST_NO_ACCESS";
  default: return "CL_MEM_READ_WRITE";
  }
}

runtime::MemorySource readSource(const cl_mem_properties* properties, cl_mem_flags flags) {
  requireKnownMemoryFlags(flags);
  requireOneKernelAccess(flags);
  require(std::popcount(flags & hostAccessFlags) <= 1, CL_INVALID_VALUE,
          "flags {:#x} has more than one of CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY and CL_MEM_HOST_NO_ACCESS",
          flags);
  // OpenCL 3.0 itself defines no property of a memory object.
  return {.flags = flags,
          .properties = readProperties(properties, CL_INVALID_PROPERTY, [](auto, auto) { return false; })};
}

cl_mem_flags inheritAccess(cl_mem_flags own, cl_mem_flags parents) {
  bool narrows = parents == 0 || parents == CL_MEM_READ_WRITE || own == parents || own == CL_MEM_HOST_NO_ACCESS;
  require(own == 0 || narrows, CL_INVALID_VALUE, "flags has {}, but the parent object was created with {}",
          flagName(own), flagName(parents));
  return own != 0 ? own : parents;
}

void requireHostAccess(const Memory& memory, cl_mem_flags allowed, const char* verb) {
  cl_mem_flags access = memory.flags() & hostAccessFlags;
  require(access == 0 || access == allowed, CL_INVALID_OPERATION, "the host may not {} an object created with {}", verb,
          flagName(access));
}

} // namespace

void requireKnownMemoryFlags(cl_mem_flags flags, cl_mem_flags others) {
  cl_mem_flags unknown = flags & ~(kernelAccessFlags | hostAccessFlags | hostPointerFlags | others);
  require(unknown == 0, CL_INVALID_VALUE, "flags has the bits {:#x}, which are not memory flags", unknown);
}

void requireOneKernelAccess(cl_mem_flags flags) {
  require(std::popcount(flags & kernelAccessFlags) <= 1, CL_INVALID_VALUE,
          "flags {:#x} has more than one of CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY and CL_MEM_READ_ONLY", flags);
}

void requireAllocatable(std::size_t sizeBytes, cl_int code) {
  require(sizeBytes != 0, code, "size is 0");
  const std::uint64_t mostBytes = deviceLimit(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  require(sizeBytes <= mostBytes, code, "{} bytes are more than CL_DEVICE_MAX_MEM_ALLOC_SIZE, {}", sizeBytes,
          mostBytes);
}

runtime::MemorySource sourceFromHost(const cl_mem_properties* properties, cl_mem_flags flags, void* hostPointer) {
  runtime::MemorySource source = readSource(properties, flags);
  require(!(flags & CL_MEM_USE_HOST_PTR) || (flags & hostPointerFlags) == CL_MEM_USE_HOST_PTR, CL_INVALID_VALUE,
          "flags {:#x} has CL_MEM_USE_HOST_PTR together with CL_MEM_ALLOC_HOST_PTR or CL_MEM_COPY_HOST_PTR", flags);
  bool takesPointer = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  require(hostPointer || !takesPointer, CL_INVALID_HOST_PTR, "host_ptr is NULL, but flags has {}",
          flags & CL_MEM_USE_HOST_PTR ? "CL_MEM_USE_HOST_PTR" : "CL_MEM_COPY_HOST_PTR");
  if (hostPointer && !takesPointer)
    throw ApiError{CL_INVALID_HOST_PTR,
                   "host_ptr is not NULL, but flags has neither CL_MEM_COPY_HOST_PTR nor CL_MEM_USE_HOST_PTR",
                   "add CL_MEM_COPY_HOST_PTR to fill the object from host_ptr"};
  source.hostPointer = hostPointer;
  return source;
}

runtime::MemorySource sourceFromParent(const cl_mem_properties* properties, cl_mem_flags flags, Ref<Memory> parent) {
  runtime::MemorySource source = readSource(properties, flags);
  require(!(flags & hostPointerFlags), CL_INVALID_VALUE,
          "flags {:#x} has a CL_MEM_*_HOST_PTR flag, but the memory is the parent object's", flags);
  source.flags = inheritAccess(flags & kernelAccessFlags, parent->flags() & kernelAccessFlags) |
                 inheritAccess(flags & hostAccessFlags, parent->flags() & hostAccessFlags) |
                 (parent->flags() & hostPointerFlags);
  source.parent = std::move(parent);
  return source;
}

void requireHostReadable(const Memory& memory) { requireHostAccess(memory, CL_MEM_HOST_READ_ONLY, "read"); }

void requireHostWritable(const Memory& memory) { requireHostAccess(memory, CL_MEM_HOST_WRITE_ONLY, "write"); }

void requireRange(const Memory& buffer, const char* name, std::size_t offsetBytes, std::size_t sizeBytes) {
  require(offsetBytes <= buffer.size() && sizeBytes <= buffer.size() - offsetBytes, CL_INVALID_VALUE,
          "{} bytes at offset {} do not fit in {}, which has {} bytes", sizeBytes, offsetBytes, name, buffer.size());
}

void requireNoOverlap(const Placement& to, const Placement& from, const Size3& extent) {
  require(!boxesOverlap(to, from, extent), CL_MEM_COPY_OVERLAP,
          "the source and the destination overlap: they are {} bytes each, and start {} bytes apart", volume(extent),
          std::abs(to.start - from.start));
}

void requireMapFlags(cl_map_flags flags) {
  require(flags == CL_MAP_WRITE_INVALIDATE_REGION || !(flags & ~(CL_MAP_READ | CL_MAP_WRITE)), CL_INVALID_VALUE,
          "map_flags {:#x} is neither a combination of CL_MAP_READ and CL_MAP_WRITE nor "
          "CL_MAP_WRITE_INVALIDATE_REGION alone",
          flags);
}

void requireMigrationFlags(cl_mem_migration_flags flags) {
  require(!(flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)), CL_INVALID_VALUE,
          "flags {:#x} is not a combination of CL_MIGRATE_MEM_OBJECT_* values", flags);
}

runtime::Pattern readPattern(const void* pattern, std::size_t patternBytes, std::size_t sizeBytes) {
  requirePointer(pattern, "pattern");
  require(std::has_single_bit(patternBytes) && patternBytes <= runtime::Pattern::maxBytes, CL_INVALID_VALUE,
          "pattern_size is {}, not a power of two from 1 to {}", patternBytes, runtime::Pattern::maxBytes);
  require(sizeBytes % patternBytes == 0, CL_INVALID_VALUE, "size {} is not a multiple of pattern_size {}", sizeBytes,
          patternBytes);
  return {pattern, patternBytes};
}

Size3 readTriple(const size_t* values, const char* name) {
  requirePointer(values, name);
  return {values[0], values[1], values[2]};
}

Size3 readRegion(const size_t* values) {
  Size3 region = readTriple(values, "region");
  if (region[0] == 0 || region[1] == 0 || region[2] == 0)
    throw ApiError{CL_INVALID_VALUE, fmt::format("region is {}, but no element may be 0", formatSizes(region)),
                   "give 1 for a dimension that is not used"};
  return region;
}

std::string formatSizes(const Size3& sizes, unsigned count) {
  std::string text = std::to_string(sizes[0]);
  for (unsigned i = 1; i < count; ++i)
    text += fmt::format(", {}", sizes[i]);
  return count == 1 ? text : '(' + text + ')';
}

void* submitMap(Enqueue& enqueue, cl_command_type type, cl_bool blocking, cl_map_flags flags, Memory& memory,
                Placement mapped, size_t sizeBytes) {
  requireMapFlags(flags);
  if (flags & CL_MAP_READ)
    requireHostReadable(memory);
  if (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION))
    requireHostWritable(memory);
  enqueue.submit(type, blocking, [=, site = report::currentCallSite(), kept = Ref<Memory>(memory)] {
    followMap(mapped, sizeBytes, flags & CL_MAP_READ, flags != CL_MAP_READ, site);
  });
  memory.addMapping(mapped.start);
  return mapped.start;
}

} // namespace clarify::api

#include "runtime/inspect/value_text.hpp"

#include <CL/cl_half.h>
#include <fmt/format.h>

#include <cstring>
#include <utility>

namespace clarify::runtime {
namespace {

using compiler::SourceType;
using compiler::TracedObject;
using compiler::TraceEvent;
using Kind = SourceType::Kind;
using Bytes = std::span<const std::byte>;

constexpr std::uint64_t mostElements = 16;

template <class T> T read(Bytes bytes) {
  T value{};
  std::memcpy(&value, bytes.data(), std::min(sizeof value, bytes.size()));
  return value;
}

/// A part of an object.
struct Place {
  std::string text;
  const SourceType* type = nullptr;    ///< Null unless the bytes are exactly one part.
  const SourceType* element = nullptr; ///< Set if they are a run of these.
  bool isPadding = false;
};

class Wording {
public:
  Wording(const compiler::InspectionPlan& plan, const Launch& launch) : plan_(plan), launch_(launch) {}

  std::string event(const TraceEvent& event, std::span<const std::uint64_t> words) const {
    const SourceType& noted = plan_.types[event.type];
    if (event.kind == TraceEvent::Kind::Assignment) {
      const TracedObject& variable = plan_.objects[event.variable];
      return fmt::format("{} = {}", variable.name, whole({.type = &plan_.types[variable.type]}, noted, words));
    }
    const Place place = locate(words[0], words[1], noted);
    if (place.isPadding)
      return "";
    const char* sign = event.kind == TraceEvent::Kind::Load    ? "->"
                       : event.kind == TraceEvent::Kind::Store ? "="
                                                               : "was";
    return fmt::format("{} {} {}", place.text, sign, whole(place, noted, words.subspan(2)));
  }

private:
  std::string whole(const Place& place, const SourceType& noted, std::span<const std::uint64_t> words) const {
    if (noted.kind == Kind::Pointer)
      return pointer(words[0], words[1], place.type && place.type->kind == Kind::Pointer ? place.type->element : 0);
    const Bytes bytes = std::as_bytes(words).first(std::min(words.size_bytes(), noted.sizeBytes));
    if (place.element)
      return list("(", *place.element, noted.sizeBytes / place.element->sizeBytes, bytes, ")");
    return value(place.type && place.type->kind != Kind::Opaque ? *place.type : noted, bytes);
  }

  std::string value(const SourceType& type, Bytes bytes) const {
    if (bytes.empty() || (type.kind <= Kind::Pointer && type.kind != Kind::Opaque && bytes.size() < type.sizeBytes))
      return "...";
    bytes = bytes.first(std::min(bytes.size(), type.sizeBytes));
    switch (type.kind) {
    case Kind::Bool: return read<std::uint64_t>(bytes) != 0 ? "true" : "false";
    case Kind::Unsigned: return fmt::to_string(read<std::uint64_t>(bytes));
    case Kind::Signed: {
      const unsigned spareBits = 64 - 8 * std::min<unsigned>(bytes.size(), 8);
      return fmt::to_string(static_cast<std::int64_t>(read<std::uint64_t>(bytes) << spareBits) >> spareBits);
    }
    case Kind::Float:
      if (bytes.size() == sizeof(double))
        return fmt::to_string(read<double>(bytes));
      return fmt::to_string(bytes.size() == sizeof(float) ? read<float>(bytes)
                                                          : cl_half_to_float(read<cl_half>(bytes)));
    case Kind::Pointer: return pointer(TracedObject::unknown, read<std::uint64_t>(bytes), type.element);
    case Kind::Vector: return list("(", plan_.types[type.element], type.count, bytes, ")");
    case Kind::Array: return list("{", plan_.types[type.element], type.count, bytes, "}");
    case Kind::Struct: return members(type, bytes);
    case Kind::Opaque: break;
    }
    const Bytes shown = bytes.first(std::min(bytes.size(), mostElements));
    return fmt::format("<{:02x}{}>", fmt::join(shown, " "), shown.size() < type.sizeBytes ? " ..." : "");
  }

  std::string list(const char* open, const SourceType& element, std::uint64_t count, Bytes bytes,
                   const char* close) const {
    std::vector<std::string> parts;
    for (std::uint64_t offset = 0; parts.size() < std::min(count, mostElements) && offset < bytes.size();
         offset += element.sizeBytes)
      parts.push_back(value(element, bytes.subspan(offset)));
    if (parts.size() < count)
      parts.emplace_back("...");
    return fmt::format("{}{}{}", open, fmt::join(parts, ", "), close);
  }

  std::string members(const SourceType& type, Bytes bytes) const {
    std::vector<std::string> parts;
    parts.reserve(type.members.size());
    for (const auto& [name, offset, member] : type.members)
      parts.push_back((name.empty() ? "" : '.' + name + " = ") +
                      value(plan_.types[member], bytes.subspan(std::min(offset, bytes.size()))));
    return fmt::format("{{{}}}", fmt::join(parts, ", "));
  }

  std::string pointer(std::uint64_t object, std::uint64_t offsetBytes, std::uint32_t pointee) const {
    if (object == TracedObject::unknown && offsetBytes == 0)
      return "NULL";
    const std::string place = locate(object, offsetBytes, plan_.types[pointee]).text;
    return place.starts_with('*') ? place.substr(1) : '&' + place;
  }

  const MemoryArgument* bufferOf(const TracedObject& object) const {
    return object.parameter < 0 ? nullptr : std::get_if<MemoryArgument>(&launch_.arguments[object.parameter]);
  }

  Place locate(std::uint64_t index, std::uint64_t offsetBytes, const SourceType& wanted) const {
    const TracedObject* object = &plan_.objects[index];
    if (index == TracedObject::unknown) {
      const auto startOf = [](const MemoryArgument* buffer) { return reinterpret_cast<std::uint64_t>(buffer->base); };
      const auto holder = std::ranges::find_if(plan_.objects, [&](const TracedObject& candidate) {
        const MemoryArgument* buffer = bufferOf(candidate);
        return buffer && offsetBytes - startOf(buffer) < buffer->sizeBytes;
      });
      if (holder == plan_.objects.end())
        return {fmt::format("*{:#x}", offsetBytes)};
      object = &*holder;
      offsetBytes -= startOf(bufferOf(*object));
    }
    if (object->name.empty())
      return {"<temporary>"};
    // An SVM argument may point into the middle of its block.
    if (const MemoryArgument* buffer = bufferOf(*object))
      offsetBytes -= buffer->offsetBytes;
    return descend(object->name, plan_.types[object->type], static_cast<std::int64_t>(offsetBytes), wanted);
  }

  /// A `float3` is accessed as 12 bytes or as 16.
  bool isWhole(const SourceType& type, const SourceType& wanted) const {
    const std::uint64_t sizeBytes = wanted.sizeBytes;
    if (type.kind >= Kind::Array && wanted.kind != Kind::Opaque && wanted.kind != type.kind)
      return false;
    return sizeBytes != 0 &&
           (sizeBytes == type.sizeBytes ||
            (type.kind == Kind::Vector && sizeBytes == type.count * plan_.types[type.element].sizeBytes));
  }

  /// Of a union's members, the first that is most like what is wanted.
  const SourceType::Member* memberAt(const SourceType& type, std::uint64_t offset, const SourceType& wanted) const {
    const SourceType::Member* best = nullptr;
    for (const SourceType::Member& member : type.members) {
      const SourceType& own = plan_.types[member.type];
      if (const std::uint64_t inner = offset - member.offsetBytes;
          inner >= own.sizeBytes || wanted.sizeBytes > own.sizeBytes - inner)
        continue;
      if (isWhole(own, wanted) && (own.kind == Kind::Float) == (wanted.kind == Kind::Float))
        return &member;
      best = best ? best : &member;
    }
    return best;
  }

  Place descend(const std::string& text, const SourceType& type, std::int64_t offset, const SourceType& wanted) const {
    const std::uint64_t sizeBytes = wanted.sizeBytes;
    if (offset == 0 && isWhole(type, wanted))
      return {text, &type};
    if (const SourceType::Member* member = memberAt(type, offset, wanted))
      return descend(member->name.empty() ? text : text + '.' + member->name, plan_.types[member->type],
                     offset - static_cast<std::int64_t>(member->offsetBytes), wanted);
    const auto overlaps = [&](const SourceType::Member& member) {
      return member.offsetBytes < offset + sizeBytes &&
             std::cmp_less(offset, member.offsetBytes + plan_.types[member.type].sizeBytes);
    };
    if (type.kind == Kind::Struct && sizeBytes != 0 && static_cast<std::uint64_t>(offset) < type.sizeBytes &&
        std::ranges::none_of(type.members, overlaps))
      return {.text = text, .isPadding = true};

    const SourceType& element = plan_.types[type.element];
    const auto stride = static_cast<std::int64_t>(element.sizeBytes);
    if ((type.kind == Kind::Array || type.kind == Kind::Vector) && stride > 0) {
      const std::int64_t inner = (offset % stride + stride) % stride;
      const std::int64_t index = offset / stride - (offset % stride < 0);
      const bool isComponent = type.kind == Kind::Vector && static_cast<std::uint64_t>(index) < type.count;
      if (inner + sizeBytes <= element.sizeBytes)
        return descend(!isComponent      ? fmt::format("{}[{}]", text, index)
                       : type.count <= 4 ? fmt::format("{}.{}", text, "xyzw"[index])
                                         : fmt::format("{}.s{:x}", text, index),
                       element, inner, wanted);
      if (inner == 0 && sizeBytes % stride == 0)
        return {fmt::format("{}[{}..{}]", text, index, index + static_cast<std::int64_t>(sizeBytes) / stride - 1),
                nullptr, &element};
    }
    return {offset == 0 ? text : fmt::format("{} at byte {}", text, offset)};
  }

  const compiler::InspectionPlan& plan_;
  const Launch& launch_;
};

} // namespace

std::string describeEvent(const compiler::InspectionPlan& plan, const Launch& launch, const TraceEvent& event,
                          std::span<const std::uint64_t> words) {
  return Wording(plan, launch).event(event, words);
}

} // namespace clarify::runtime

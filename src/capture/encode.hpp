#pragma once

#include "capture/records.hpp"

namespace flatbuffers {
class FlatBufferBuilder;
}

/// From records to their stored form.
namespace clarify::capture {

std::string encode(const Record& record);

// Each of these finishes an empty builder.

void encode(flatbuffers::FlatBufferBuilder& builder, const Record& record);
void encodeChunk(flatbuffers::FlatBufferBuilder& builder, const Chunk& chunk, std::optional<std::uint32_t> slot);
void encodeForget(flatbuffers::FlatBufferBuilder& builder, const std::vector<Hash>& chunks);

} // namespace clarify::capture

#pragma once

#include "capture/records.hpp"

namespace flatbuffers {
class FlatBufferBuilder;
}

/// From records to their stored form. Each function finishes an empty builder.
namespace clarify::capture {

void encode(flatbuffers::FlatBufferBuilder& builder, const Record& record);
void encodeChunk(flatbuffers::FlatBufferBuilder& builder, const Chunk& chunk);
void encodeForget(flatbuffers::FlatBufferBuilder& builder, const std::vector<Hash>& chunks);

} // namespace clarify::capture

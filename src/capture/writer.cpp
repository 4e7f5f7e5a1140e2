#include "capture/writer.hpp"

#include "capture/chunk_pool.hpp"
#include "capture/encode.hpp"
#include "capture/format_error.hpp"
#include "capture/framing.hpp"

#include <flatbuffers/flatbuffers.h>
#include <zstd.h>

#include <sys/socket.h>
#include <unistd.h>

#include <system_error>
#include <unordered_map>
#include <utility>

namespace clarify::capture {
namespace {

/// A chunk that nothing holds any more can be named again until about this many new bytes have been written.
constexpr std::size_t reuseWindowBytes = 16 << 20;
/// What keeping a chunk costs besides its bytes, roughly.
constexpr std::size_t chunkOverheadBytes = 256;
constexpr std::size_t bufferBytes = 64 << 10;
constexpr int compressionLevel = 1;

} // namespace

struct Writer::State {
  struct Written {
    std::weak_ptr<const Chunk> chunk;
    bool isRecent = true;
  };

  void drain() {
    if (!buffer.empty())
      sink(buffer);
    buffer.clear();
  }

  void compress(std::span<const std::byte> bytes, ZSTD_EndDirective directive) {
    ZSTD_inBuffer from{bytes.data(), bytes.size(), 0};
    std::size_t pending = 0;
    do {
      ZSTD_outBuffer to{compressed.data(), compressed.size(), 0};
      pending = ZSTD_compressStream2(compressor.get(), &to, &from, directive);
      if (ZSTD_isError(pending) != 0)
        throw std::bad_alloc();
      if (to.pos != 0)
        sink(std::span(compressed).first(to.pos));
    } while (directive == ZSTD_e_continue ? from.pos != from.size : pending != 0);
  }

  void put(std::span<const std::byte> bytes) {
    if (compressor)
      return compress(bytes, ZSTD_e_continue);
    if (buffer.size() + bytes.size() > bufferBytes)
      drain();
    if (bytes.size() > bufferBytes)
      sink(bytes);
    else
      buffer.insert(buffer.end(), bytes.begin(), bytes.end());
  }

  void putRecord(auto&& encodeInto) {
    builder.Clear();
    encodeInto(builder);
    auto bytes = std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize()));
    if (bytes.size() > maxRecordBytes)
      throw FormatError("a record would be longer than 256 MiB");
    RecordHeader header{static_cast<std::uint32_t>(bytes.size()), checksumOf(bytes)};
    put(std::as_bytes(std::span(&header, 1)));
    put(bytes);
  }

  /// Returns the chunk that keeps these bytes from being forgotten.
  std::shared_ptr<const Chunk> putChunk(const std::shared_ptr<const Chunk>& chunk, std::span<const std::byte> bytes) {
    auto [entry, isNew] = written.try_emplace(chunk->hash);
    entry->second.isRecent = true;
    if (isNew) {
      std::optional<std::uint32_t> slot = pool && bytes.size() > chunkBytes / 2 ? pool->put(bytes) : std::nullopt;
      putRecord([&](auto& out) { encodeChunk(out, *chunk, slot); });
      if (!slot)
        put(bytes);
      bytesSinceSweep += bytes.size() + chunkOverheadBytes;
    }
    if (std::shared_ptr<const Chunk> holder = entry->second.chunk.lock())
      return holder;
    entry->second.chunk = chunk;
    return chunk;
  }

  /// One that came from `store` is held, and so has not been forgotten.
  void putChunks(const Contents& contents) {
    for (const auto& chunk : contents.chunks)
      if (chunk->data)
        putChunk(chunk, chunk->bytes());
  }

  void putChunks(const std::vector<Snapshot>& snapshots, const Contents& host) {
    for (const Snapshot& snapshot : snapshots)
      putChunks(snapshot.contents);
    putChunks(host);
  }

  void sweep() {
    std::vector<Hash> forgotten;
    for (auto& [hash, entry] : written)
      if (!std::exchange(entry.isRecent, false) && entry.chunk.expired())
        forgotten.push_back(hash);
    for (const Hash& hash : forgotten)
      written.erase(hash);
    putRecord([&](auto& out) { encodeForget(out, forgotten); });
    bytesSinceSweep = 0;
  }

  Sink sink;
  std::shared_ptr<ChunkPool> pool;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> compressor{nullptr, ZSTD_freeCCtx};
  std::vector<std::byte> compressed;
  std::vector<std::byte> buffer; ///< Only of a live stream.
  flatbuffers::FlatBufferBuilder builder;
  std::unordered_map<Hash, Written, HashHasher> written;
  std::size_t bytesSinceSweep = 0;
};

Writer::Writer(Sink sink, Form form, std::shared_ptr<ChunkPool> pool) : state_(std::make_unique<State>()) {
  state_->sink = std::move(sink);
  state_->pool = std::move(pool);
  if (form == Form::Live)
    return;
  const FileHeader header;
  state_->sink(std::as_bytes(std::span(&header, 1)));
  state_->compressor.reset(ZSTD_createCCtx());
  if (!state_->compressor)
    throw std::bad_alloc();
  ZSTD_CCtx_setParameter(state_->compressor.get(), ZSTD_c_compressionLevel, compressionLevel);
  state_->compressed.resize(ZSTD_CStreamOutSize());
}

Writer::~Writer() = default;

Contents Writer::store(std::span<const std::byte> bytes) {
  Contents contents;
  for (std::size_t offset = 0; offset < bytes.size(); offset += chunkBytes) {
    std::span<const std::byte> part = chunkAt(bytes, offset);
    contents.chunks.push_back(state_->putChunk(std::make_shared<Chunk>(hashOf(part), part.size()), part));
  }
  return contents;
}

void Writer::write(const Record& record) {
  if (const auto* begin = std::get_if<Begin>(&record))
    state_->putChunks(begin->before, begin->host);
  if (const auto* end = std::get_if<End>(&record))
    state_->putChunks(end->after, end->host);
  state_->putRecord([&](auto& out) { encode(out, record); });
  if (state_->bytesSinceSweep > std::max(reuseWindowBytes, state_->written.size() * chunkOverheadBytes / 4))
    state_->sweep();
}

void Writer::flush() {
  if (state_->compressor)
    state_->compress({}, ZSTD_e_flush);
  else
    state_->drain();
}

void Writer::close() { state_->compress({}, ZSTD_e_end); }

Writer::Sink descriptorSink(int descriptor) {
  return [descriptor, isSocket = true](std::span<const std::byte> bytes) mutable {
    while (!bytes.empty()) {
      ssize_t count = isSocket ? send(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL)
                               : ::write(descriptor, bytes.data(), bytes.size());
      if (count >= 0)
        bytes = bytes.subspan(count);
      else if (errno == ENOTSOCK)
        isSocket = false;
      else if (errno != EINTR)
        throw std::system_error(errno, std::generic_category(), "cannot write the capture");
    }
  };
}

} // namespace clarify::capture

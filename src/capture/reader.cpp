#include "capture/reader.hpp"

#include "capture/catalog.hpp"
#include "capture/chunk_pool.hpp"
#include "capture/decode.hpp"
#include "capture/framing.hpp"
#include "capture/input.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <utility>

namespace clarify::capture {
namespace {

/// A few compressed bytes can stand for gigabytes.
std::uint64_t mostKeptBytes() {
  static const auto half = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2);
  return half;
}

int openFile(const std::filesystem::path& file) {
  int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    throw std::system_error(errno, std::generic_category(), file);
  return descriptor;
}

void readFileHeader(Input& input) {
  FileHeader header;
  const FileHeader expected;
  if (!input.read(std::as_writable_bytes(std::span(&header, 1))) || header.skippableMagic != expected.skippableMagic ||
      header.skippedBytes != expected.skippedBytes || header.magic != expected.magic)
    throw FormatError("the file is not a capture: `clarify record` makes those");
  if (header.version > formatVersion)
    throw FormatError(
        fmt::format("the capture has version {} of the format, and this release of Clarify reads up to {}",
                    header.version, formatVersion));
  input.startDecompressing();
}

} // namespace

struct Reader::State {
  State(int descriptor, bool isLive) : input(descriptor), isLive(isLive) {}

  /// False at the end of the input.
  bool readRecordBytes() {
    RecordHeader header;
    if (!input.read(std::as_writable_bytes(std::span(&header, 1))))
      return false;
    requireIntact(header.sizeBytes <= maxRecordBytes, "a record is longer than 256 MiB");
    bytes.resize(header.sizeBytes);
    if (!input.read(bytes))
      return false;
    requireIntact(checksumOf(bytes) == header.checksum, "a record does not match its checksum");
    return true;
  }

  bool readChunk(Chunk chunk, std::optional<std::uint32_t> slot) {
    if (slot) {
      requireIntact(pool != nullptr, "a chunk lacks its bytes");
      chunk.data = pool->take(*slot);
    } else {
      std::shared_ptr<std::byte[]> data(new std::byte[chunk.sizeBytes]);
      if (!input.read({data.get(), chunk.sizeBytes}))
        return false;
      chunk.data = std::move(data);
    }
    requireIntact(isLive || hashOf(chunk.bytes()) == chunk.hash, "a chunk does not match its checksum");
    if (chunks.try_emplace(chunk.hash, std::make_shared<Chunk>(chunk)).second)
      keptChunkBytes += costOf(chunk);
    return true;
  }

  void forget(const Hash& hash) {
    if (auto chunk = chunks.extract(hash))
      keptChunkBytes -= costOf(*chunk.mapped());
  }

  static std::size_t costOf(const Chunk& chunk) { return chunk.sizeBytes + 4 * sizeof(Chunk); }

  Input input;
  bool isLive;
  std::vector<std::byte> bytes;
  std::shared_ptr<ChunkPool> pool;
  ChunkTable chunks;
  std::uint64_t keptChunkBytes = 0;
  Catalog catalog;
  std::function<Summary()> summarize;
};

Reader::Reader(const std::filesystem::path& file) : state_(std::make_unique<State>(openFile(file), false)) {
  readFileHeader(state_->input);
}

Reader::Reader(int socket, std::function<Summary()> summarize, std::shared_ptr<ChunkPool> pool)
    : state_(std::make_unique<State>(socket, true)) {
  state_->pool = std::move(pool);
  state_->summarize = std::move(summarize);
}

Reader::~Reader() = default;

std::optional<Record> Reader::next() {
  State& state = *state_;
  while (state.readRecordBytes()) {
    if (state.keptChunkBytes + state.catalog.keptBytes() > mostKeptBytes())
      throw FormatError(fmt::format("the capture's live objects take more than half of this machine's memory ({} MiB)",
                                    mostKeptBytes() >> 20));
    Decoded decoded = decode(state.bytes, state.chunks);
    if (auto* added = std::get_if<NewChunk>(&decoded); added != nullptr && !state.readChunk(added->chunk, added->slot))
      break;
    if (auto* forget = std::get_if<Forget>(&decoded))
      for (const Hash& hash : forget->chunks)
        state.forget(hash);
    if (auto* record = std::get_if<Record>(&decoded)) {
      // A stranger's capture must not have the reader's own files opened, or be waited for.
      if (auto* site = std::get_if<Site>(record); site != nullptr && !state.isLive)
        site->stack.clear();
      if (auto* begin = std::get_if<Begin>(record))
        begin->awaitsAnswer &= state.isLive;
      state.catalog.admit(*record, state.bytes.size());
      return std::move(*record);
    }
  }
  if (state.summarize && state.catalog.hasOpenCommand())
    return std::exchange(state.summarize, {})();
  return std::nullopt;
}

// If the program has gone, the next read says so.
void Reader::answer(Answer answer) { send(state_->input.descriptor(), &answer, sizeof answer, MSG_NOSIGNAL); }

const Device& Reader::device(Id id) const { return state_->catalog.get<Device>(id); }

const Program& Reader::program(Id id) const { return state_->catalog.get<Program>(id); }

const Memory& Reader::memory(Id id) const { return state_->catalog.get<Memory>(id); }

const Site& Reader::site(Id id) const {
  static const Site unknown;
  return id != 0 ? state_->catalog.get<Site>(id) : unknown;
}

double Reader::progress() const { return state_->input.progress(); }

} // namespace clarify::capture

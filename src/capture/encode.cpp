#include "capture/encode.hpp"

#include "report/check_names.hpp"
#include "report/suppressions.hpp"

#include <capture_generated.h>

namespace clarify::capture {
namespace {

using flatbuffers::Offset;

/// `put` stores one value, and what it holds.
class Encoder {
public:
  explicit Encoder(flatbuffers::FlatBufferBuilder& builder) : out_(builder) {}

  template <class T> void finish(Offset<T> body) {
    out_.Finish(stored::CreateRecord(out_, stored::BodyTraits<T>::enum_value, body.Union()));
  }

  Offset<flatbuffers::String> put(const std::string& text) { return out_.CreateString(text); }

  template <class T> auto put(const std::optional<T>& value) { return value ? put(*value) : decltype(put(*value))(); }

  auto putEach(const auto& values) {
    std::vector<decltype(put(*values.begin()))> offsets;
    offsets.reserve(values.size());
    for (const auto& value : values)
      offsets.push_back(put(value));
    return out_.CreateVector(offsets);
  }

  auto put(const std::vector<Hash>& hashes) {
    stored::Hash* next = nullptr;
    auto vector = out_.CreateUninitializedVectorOfStructs(hashes.size(), &next);
    for (const Hash& hash : hashes)
      *next++ = {hash.low, hash.high};
    return vector;
  }

  auto put(const Contents& contents) {
    std::vector<Hash> hashes;
    hashes.reserve(contents.chunks.size());
    for (const auto& chunk : contents.chunks)
      hashes.push_back(chunk->hash);
    return put(hashes);
  }

  auto put(const Chunk& chunk, std::optional<std::uint32_t> slot) {
    stored::Hash hash(chunk.hash.low, chunk.hash.high);
    return stored::CreateChunk(out_, &hash, chunk.sizeBytes, slot);
  }

  auto put(const Device& device) {
    return stored::CreateDevice(out_, device.id, put(device.platformName), put(device.platformVersion),
                                put(device.name), put(device.driverVersion), put(device.description));
  }

  auto put(const report::Frame& frame) { return stored::CreateFrame(out_, put(frame.path), frame.address, frame.line); }

  auto put(const report::Location& place) {
    return stored::CreateLocation(out_, put(place.role), put(place.file), place.line, place.column, put(place.text),
                                  put(place.label), put(place.function), put(std::string(report::commentAbove(place))));
  }

  auto put(const Site& site) { return stored::CreateSite(out_, site.id, putEach(site.stack), putEach(site.places)); }

  auto put(const Header& header) {
    return stored::CreateHeader(out_, put(header.name), put(header.path), put(header.text));
  }

  auto put(const Macro& macro) { return stored::CreateMacro(out_, put(macro.name), put(macro.value)); }

  auto put(const Unit& unit) {
    return stored::CreateUnit(out_, unit.number, put(unit.source), put(unit.options), putEach(unit.headers),
                              putEach(unit.macros));
  }

  auto put(const Program& program) {
    return stored::CreateProgram(out_, program.id, program.device, putEach(program.units), put(program.linkOptions),
                                 put(program.opaque));
  }

  auto put(const Image& image) {
    stored::Size3 extent = sizes(image.extent);
    return stored::CreateImage(out_, image.type, image.channelOrder, image.channelType, image.pixelBytes, &extent,
                               image.rowPitch);
  }

  auto put(const Memory& memory) {
    return stored::CreateMemory(out_, memory.id, memory.site, memory.flags, memory.sizeBytes, memory.parent,
                                memory.offsetBytes, put(memory.image), memory.svmAddress);
  }

  auto put(const Release& release) { return stored::CreateRelease(out_, release.id); }

  auto put(const Argument& argument) {
    return stored::CreateArgument(out_, static_cast<stored::ArgumentKind>(argument.kind), put(argument.value),
                                  argument.memory, argument.offsetBytes, argument.sizeBytes,
                                  argument.normalizedCoordinates, argument.addressingMode, argument.filterMode);
  }

  auto put(const Launch& launch) {
    stored::Size3 offset = sizes(launch.offset);
    stored::Size3 global = sizes(launch.global);
    stored::Size3 local = sizes(launch.local.value_or(Size3{}));
    return stored::CreateLaunch(out_, launch.program, put(launch.kernel), putEach(launch.arguments), launch.dimensions,
                                &offset, &global, launch.local ? &local : nullptr, launch.subGroupSize,
                                out_.CreateVector(launch.indirect));
  }

  auto put(const Place& place) {
    stored::Size3 origin = sizes(place.origin);
    return stored::CreatePlace(out_, place.memory, &origin, place.rowPitch, place.slicePitch);
  }

  auto put(const Transfer& transfer) {
    stored::Size3 region = sizes(transfer.region);
    return stored::CreateTransfer(out_, static_cast<stored::TransferKind>(transfer.kind), transfer.rectangular,
                                  put(transfer.source), put(transfer.destination), &region, put(transfer.pattern));
  }

  auto put(const Snapshot& snapshot) { return stored::CreateSnapshot(out_, snapshot.memory, put(snapshot.contents)); }

  auto put(const Begin& begin) {
    const auto* launch = std::get_if<Launch>(&begin.work);
    Offset<void> work = launch != nullptr ? put(*launch).Union() : put(std::get<Transfer>(begin.work)).Union();
    return stored::CreateBegin(out_, begin.id, begin.device, begin.site, put(begin.function),
                               launch != nullptr ? stored::Work::Launch : stored::Work::Transfer, work,
                               putEach(begin.before), put(begin.host), begin.afterHostError, begin.awaitsAnswer);
  }

  auto put(const End& end) {
    return stored::CreateEnd(out_, end.id, end.status, end.withheld, putEach(end.after), put(end.host), end.rowPitch,
                             end.slicePitch);
  }

  auto put(const Skipped& skipped) { return stored::CreateSkipped(out_, out_.CreateVector(skipped.memory)); }

  auto put(const report::Finding& finding) {
    return stored::CreateFinding(
        out_, put(std::string(checkName(finding.check))), static_cast<stored::Severity>(finding.severity),
        static_cast<stored::Blame>(finding.blame), put(finding.kernel), finding.count, put(finding.message),
        put(finding.detail), put(finding.advice), putEach(finding.locations));
  }

  auto put(const Summary& summary) {
    return stored::CreateSummary(out_, putEach(summary.findings), putEach(summary.notChecked), summary.reached,
                                 summary.signal, summary.stalledSeconds, summary.skippedLaunches);
  }

private:
  static stored::Size3 sizes(const Size3& size) { return {size[0], size[1], size[2]}; }

  flatbuffers::FlatBufferBuilder& out_;
};

} // namespace

void encode(flatbuffers::FlatBufferBuilder& builder, const Record& record) {
  Encoder encoder(builder);
  std::visit([&](const auto& body) { encoder.finish(encoder.put(body)); }, record);
}

std::string encode(const Record& record) {
  flatbuffers::FlatBufferBuilder builder;
  encode(builder, record);
  return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
}

void encodeChunk(flatbuffers::FlatBufferBuilder& builder, const Chunk& chunk, std::optional<std::uint32_t> slot) {
  Encoder encoder(builder);
  encoder.finish(encoder.put(chunk, slot));
}

void encodeForget(flatbuffers::FlatBufferBuilder& builder, const std::vector<Hash>& chunks) {
  Encoder encoder(builder);
  encoder.finish(stored::CreateForget(builder, encoder.put(chunks)));
}

} // namespace clarify::capture

#include "capture/decode.hpp"

#include "capture/format_error.hpp"
#include "report/check_names.hpp"
#include "report/source.hpp"

#include <capture_generated.h>

#include <cstring>

namespace clarify::capture {
namespace {

using flatbuffers::Vector;

constexpr const char* needsLaterRelease = "the capture holds something that only a later release of Clarify can read";

template <class Enum, class Stored> Enum known(Stored value) {
  if (value > Stored::MAX)
    throw FormatError(needsLaterRelease);
  return static_cast<Enum>(value);
}

/// Checks are stored by name. One that this release lacks cannot be reported under another.
Check checkNamed(std::string_view name) {
  for (auto index = 0U; index < static_cast<unsigned>(Check::NonFiniteAnywhere); ++index)
    if (checkName(static_cast<Check>(index)) == name)
      return static_cast<Check>(index);
  throw FormatError(needsLaterRelease);
}

/// `get` reads one value of a verified record, and what it holds.
class Decoder {
public:
  Decoder(std::size_t recordBytes, const ChunkTable& chunks) : unspentBytes_(recordBytes), chunks_(chunks) {}

  std::string get(const flatbuffers::String* text) {
    spend(text != nullptr ? text->size() : 0);
    return text != nullptr ? text->str() : std::string();
  }

  template <class T> auto getOptional(const T* value) {
    return value != nullptr ? std::optional(get(value)) : std::nullopt;
  }

  template <class T> auto getEach(const Vector<flatbuffers::Offset<T>>* values) {
    std::vector<decltype(get(values->Get(0)))> all;
    spend(flatbuffers::VectorLength(values) * sizeof(flatbuffers::Offset<T>));
    all.reserve(flatbuffers::VectorLength(values));
    for (std::size_t index = 0; index < flatbuffers::VectorLength(values); ++index)
      all.push_back(get(values->Get(index)));
    return all;
  }

  /// The verifier does not look at the alignment of a vector's elements.
  template <class T, class Stored> std::vector<T> copy(const Vector<Stored>* values) {
    std::vector<T> all(flatbuffers::VectorLength(values));
    spend(all.size() * sizeof(T));
    if (!all.empty())
      std::memcpy(all.data(), values->Data(), all.size() * sizeof(T));
    return all;
  }

  Size3 get(const stored::Size3* size) { return {size->x(), size->y(), size->z()}; }

  Contents get(const Vector<const stored::Hash*>* hashes) {
    Contents contents;
    for (const Hash& hash : copy<Hash>(hashes)) {
      auto chunk = chunks_.find(hash);
      requireIntact(chunk != chunks_.end(), "a record names bytes that it does not hold");
      requireIntact(contents.sizeBytes() % chunkBytes == 0, "a short chunk is not the last");
      contents.chunks.push_back(chunk->second);
    }
    return contents;
  }

  Device get(const stored::Device* device) {
    return {device->id(),        get(device->platform_name()),  get(device->platform_version()),
            get(device->name()), get(device->driver_version()), get(device->description())};
  }

  report::Frame get(const stored::Frame* frame) { return {get(frame->path()), frame->address(), frame->line()}; }

  report::Location get(const stored::Location* place) {
    const std::string comment = get(place->comment_above());
    return {.role = get(place->role()),
            .file = get(place->file()),
            .line = place->line(),
            .column = place->column(),
            .text = get(place->text()),
            .label = get(place->label()),
            .function = get(place->function()),
            .source = comment.empty() ? nullptr : std::make_shared<report::Source>(report::Source{comment + '\n'})};
  }

  Site get(const stored::Site* site) { return {site->id(), getEach(site->stack()), getEach(site->places())}; }

  Header get(const stored::Header* header) { return {get(header->name()), get(header->path()), get(header->text())}; }

  Macro get(const stored::Macro* macro) { return {get(macro->name()), getOptional(macro->value())}; }

  Unit get(const stored::Unit* unit) {
    return {unit->number(), get(unit->source()), get(unit->options()), getEach(unit->headers()),
            getEach(unit->macros())};
  }

  Program get(const stored::Program* program) {
    return {program->id(), program->device(), getEach(program->units()), getOptional(program->link_options()),
            get(program->opaque())};
  }

  Image get(const stored::Image* image) {
    return {image->type(),        image->channel_order(), image->channel_type(),
            image->pixel_bytes(), get(image->extent()),   image->row_pitch()};
  }

  Memory get(const stored::Memory* memory) {
    return {memory->id(),
            memory->site(),
            memory->flags(),
            memory->size(),
            memory->parent(),
            memory->offset(),
            getOptional(memory->image()),
            memory->svm_address()};
  }

  Argument get(const stored::Argument* argument) {
    return {known<Argument::Kind>(argument->kind()),
            get(argument->value()),
            argument->memory(),
            argument->offset(),
            argument->size(),
            argument->normalized_coordinates(),
            argument->addressing_mode(),
            argument->filter_mode()};
  }

  Launch get(const stored::Launch* launch) {
    return {launch->program(),           get(launch->kernel()), getEach(launch->arguments()), launch->dimensions(),
            get(launch->offset()),       get(launch->global()), getOptional(launch->local()), launch->sub_group_size(),
            copy<Id>(launch->indirect())};
  }

  Place get(const stored::Place* place) {
    return {place->memory(), get(place->origin()), place->row_pitch(), place->slice_pitch()};
  }

  Transfer get(const stored::Transfer* transfer) {
    return {known<Transfer::Kind>(transfer->kind()),
            transfer->rectangular(),
            get(transfer->source()),
            get(transfer->destination()),
            get(transfer->region()),
            get(transfer->pattern())};
  }

  Snapshot get(const stored::Snapshot* snapshot) { return {snapshot->memory(), get(snapshot->contents())}; }

  Begin get(const stored::Begin* begin) {
    Begin result{.id = begin->id(),
                 .device = begin->device(),
                 .site = begin->site(),
                 .function = get(begin->function()),
                 .before = getEach(begin->before()),
                 .host = get(begin->host()),
                 .afterHostError = begin->after_host_error(),
                 .awaitsAnswer = begin->awaits_answer()};
    if (const stored::Launch* launch = begin->work_as_Launch())
      result.work = get(launch);
    else if (const stored::Transfer* transfer = begin->work_as_Transfer())
      result.work = get(transfer);
    else
      throw FormatError(needsLaterRelease);
    return result;
  }

  End get(const stored::End* end) {
    return {end->id(),        end->status(),    end->withheld(),   getEach(end->after()),
            get(end->host()), end->row_pitch(), end->slice_pitch()};
  }

  report::Finding get(const stored::Finding* finding) {
    return {.check = checkNamed(get(finding->check())),
            .severity = known<report::Severity>(finding->severity()),
            .blame = known<report::Blame>(finding->blame()),
            .kernel = get(finding->kernel()),
            .count = finding->count(),
            .message = get(finding->message()),
            .detail = get(finding->detail()),
            .advice = get(finding->advice()),
            .locations = getEach(finding->locations())};
  }

  Summary get(const stored::Summary* summary) {
    return {getEach(summary->findings()), getEach(summary->not_checked()), summary->reached(), summary->signal(),
            summary->stalled_seconds(),   summary->skipped_launches()};
  }

  Decoded get(const stored::Record* record) {
    requireIntact(record->body() != nullptr, "a record is empty");
    switch (record->body_type()) {
    case stored::Body::Chunk: {
      const stored::Chunk* chunk = record->body_as_Chunk();
      requireIntact(chunk->size() != 0 && chunk->size() <= chunkBytes, "a chunk has an impossible size");
      return NewChunk{{{chunk->hash()->low(), chunk->hash()->high()}, chunk->size()}, chunk->slot()};
    }
    case stored::Body::Forget: return Forget{copy<Hash>(record->body_as_Forget()->chunks())};
    case stored::Body::Device: return get(record->body_as_Device());
    case stored::Body::Site: return get(record->body_as_Site());
    case stored::Body::Program: return get(record->body_as_Program());
    case stored::Body::Memory: return get(record->body_as_Memory());
    case stored::Body::Release: return Release{record->body_as_Release()->id()};
    case stored::Body::Begin: return get(record->body_as_Begin());
    case stored::Body::End: return get(record->body_as_End());
    case stored::Body::Skipped: return Skipped{copy<Id>(record->body_as_Skipped()->memory())};
    case stored::Body::Summary: return get(record->body_as_Summary());
    default: return {};
    }
  }

private:
  /// Offsets may point at one string many times over, so that a small record would unfold into a huge one.
  void spend(std::size_t bytes) {
    requireIntact(bytes <= unspentBytes_, "the parts of a record overlap");
    unspentBytes_ -= bytes;
  }

  std::size_t unspentBytes_;
  const ChunkTable& chunks_;
};

} // namespace

Decoded decode(std::span<const std::byte> bytes, const ChunkTable& chunks) {
  flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  requireIntact(stored::VerifyRecordBuffer(verifier), "a record is malformed");
  return Decoder(bytes.size(), chunks).get(stored::GetRecord(bytes.data()));
}

} // namespace clarify::capture

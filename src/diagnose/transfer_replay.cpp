#include "diagnose/transfer_replay.hpp"

#include "diagnose/accusation.hpp"
#include "runtime/pixel_format.hpp"
#include "support/volume.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <list>
#include <utility>

namespace clarify::diagnose {
namespace {

using capture::Rows;
using capture::Transfer;
using Encoding = runtime::Channels::Encoding;

Size3 extentOf(const Rows& rows) { return {rows.rowBytes, rows.rows, rows.slices}; }

runtime::Placement place(const std::byte* base, const Rows& rows, runtime::BufferShadow* shadow = nullptr) {
  return {runtime::placeAt(base + rows.start).start, rows.rowPitch, rows.slicePitch, shadow};
}

/// The host's bytes begin with the first that is touched.
Rows fromItsStart(Rows rows) {
  rows.start = 0;
  return rows;
}

bool hasContents(const std::byte* bytes, const capture::Contents& contents) {
  return std::ranges::all_of(contents.chunks, [&](const auto& chunk) {
    return std::memcmp(std::exchange(bytes, bytes + chunk->sizeBytes), chunk->data.get(), chunk->sizeBytes) == 0;
  });
}

/// The lowest and the highest pixel that a fill may store. A normalised channel may be 0.6 of a step from the colour.
std::array<runtime::Pattern, 2> roundingsOf(const capture::Image& image, const std::string& color) {
  const runtime::Channels channels = runtime::channelsOf(formatOf(image));
  const float steps =
      std::ldexp(1.0F, static_cast<int>(8 * channels.sizeBytes) - (channels.encoding == Encoding::Snorm));
  const auto nudged = [&](float direction) {
    std::array<float, 4> components{};
    std::memcpy(components.data(), color.data(), sizeof components);
    for (float& component : components)
      component += direction * (channels.isSrgb ? 0.25F : 0.101F) / steps;
    return runtime::encodePixel(formatOf(image), components.data());
  };
  return {nudged(-1), nudged(1)};
}

class TransferReplay final : public Replay {
public:
  using Replay::Replay;

  void run() override {
    if (transfer_.kind == Transfer::Kind::Fill) {
      const Rows rows = *destinationRowsOf(transfer_, ends_);
      runtime::fillBox(toWrite(rows), extentOf(rows), pattern());
    } else if (!ends_.destination) {
      const Rows rows = sourceRows();
      runtime::checkReadBack(toRead(), extentOf(rows), command_.callSite);
    } else if (const Rows rows = *destinationRowsOf(transfer_, ends_); ends_.source) {
      if (&source() == &destination() && runtime::boxesOverlap(toRead(), toWrite(rows), extentOf(rows)))
        throw Unjudgeable("its source and its destination overlap");
      runtime::copyBox(toWrite(rows), toRead(), extentOf(rows));
    } else {
      writeFromHost(rows);
    }
  }

  std::vector<capture::Id> outputs() const override {
    return ends_.destination ? std::vector{rootOf(*ends_.destination)} : std::vector<capture::Id>{};
  }

  std::vector<std::byte> hostBytes() const override {
    return ends_.destination ? std::vector<std::byte>{}
                             : gather(source().data(), hostRows({}), command_.begin.host.bytes());
  }

  bool equals(const capture::End& actual) const override {
    if (!Replay::equals(actual))
      return false;
    if (ends_.destination)
      return true;
    const Rows from = sourceRows();
    const Rows to = hostRows(actual);
    if (from.span() == volume(extentOf(from)) && to.span() == from.span())
      return hasContents(source().data() + from.start, actual.host);
    return hasContents(expectedOnHost(actual).data(), actual.host);
  }

  void examine(const capture::End& actual, Judgement& judgement) override {
    if (!ends_.destination)
      examineHost(actual);
    for (const capture::Snapshot& after : actual.after) {
      Replica& replica = *replicas_.at(after.memory);
      if (replica.equals(after.contents))
        continue;
      const bool isDestination = ends_.destination && rootOf(*ends_.destination) == after.memory;
      compare(isDestination ? "the destination" : "the source", after.memory, replica.bytes(),
              keep(after.contents.bytes()), replica.gaps(),
              isDestination ? destinationRowsOf(transfer_, ends_) : std::nullopt);
    }

    if (std::ranges::any_of(mismatches_, &Mismatch::count)) {
      if (fillsImage() && runtime::channelsOf(formatOf(*image())).encoding == Encoding::Packed)
        throw Unjudgeable("it gave other pixels, in a packed format whose rounding is not examined");
      accuse(command_, mismatches_,
             {.check = Check::WrongTransfer,
              .message = fmt::format("the driver's {} leaves other bytes than it should", command_.begin.function)},
             judgement);
    } else if (rounded_ || std::ranges::any_of(mismatches_, &Mismatch::usedAllowance)) {
      noteLatitude(command_, "the colour was rounded another way", judgement);
    }
  }

private:
  Replica& source() const { return *replicas_.at(rootOf(*ends_.source)); }
  Replica& destination() const { return *replicas_.at(rootOf(*ends_.destination)); }
  Rows sourceRows() const { return *sourceRowsOf(transfer_, ends_); }
  Rows hostRows(const capture::End& end) const {
    return fromItsStart(
        *hostRowsOf(transfer_.kind == Transfer::Kind::Map ? withMappedPitches(transfer_, end) : transfer_, ends_));
  }
  bool fillsImage() const { return transfer_.kind == Transfer::Kind::Fill && ends_.destination->image; }

  const capture::Image* image() const {
    for (const capture::Memory* end : {ends_.destination, ends_.source})
      if (end && end->image && isKnownFormat(*end->image))
        return &*end->image;
    return nullptr;
  }

  runtime::Placement toRead() const { return place(source().data(), sourceRows(), &source().shadow()); }
  runtime::Placement toWrite(const Rows& rows) const {
    destination().touch(rows.start, rows.end());
    return place(destination().data(), rows, &destination().shadow());
  }

  runtime::Pattern pattern() const {
    if (!fillsImage())
      return {transfer_.pattern.data(), transfer_.pattern.size()};
    if (!image())
      throw Unjudgeable("Clarify's device lacks the image's format");
    return runtime::encodePixel(formatOf(*image()), transfer_.pattern.data());
  }

  void writeFromHost(Rows rows) const {
    const capture::Contents& host = command_.begin.host;
    if (rows.span() != volume(extentOf(rows)) || host.sizeBytes() != rows.span())
      return runtime::copyBox(toWrite(rows), place(host.bytes().data(), fromItsStart(sourceRows())), extentOf(rows));
    const runtime::Placement to = toWrite(rows);
    host.copyTo(to.start);
    to.shadow->markWritten(to.start, rows.span());
  }

  /// The source's rows of `bytes`, laid over `background` as the host has them.
  std::vector<std::byte> gather(const std::byte* bytes, const Rows& rows, std::vector<std::byte> background) const {
    background.resize(rows.span());
    runtime::copyBox(place(background.data(), rows), place(bytes, sourceRows()), extentOf(rows));
    return background;
  }

  /// What lies between the rows of a map is the driver's own.
  std::vector<std::byte> expectedOnHost(const capture::End& actual) const {
    const capture::Contents& gaps = transfer_.kind == Transfer::Kind::Map ? actual.host : command_.begin.host;
    return gather(source().data(), hostRows(actual), gaps.bytes());
  }

  std::span<const std::byte> keep(std::vector<std::byte> bytes) { return kept_.emplace_back(std::move(bytes)); }

  void examineHost(const capture::End& actual) {
    const Rows rows = hostRows(actual);
    const std::byte* gaps = source().gaps();
    const std::size_t first = mismatches_.size();
    compare("the host's memory", 0, keep(expectedOnHost(actual)), keep(actual.host.bytes()),
            gaps ? keep(gather(gaps, rows, {})).data() : nullptr, rows);
    // The program's other threads may write between the rows, so that counts only if the rows are wrong too.
    if (mismatches_[first].count() == 0 && mismatches_.back().excuseAll() != 0)
      throw Unjudgeable("the host's memory between its rows changed, which the driver or another thread may have done");
  }

  View viewOf(std::string name, capture::Id root, const Rows& rows) const {
    if (const capture::Image* pixels = image())
      return View::ofPixels(std::move(name), root, rows, *pixels);
    if ((rows.start | rows.rowBytes | rows.rowPitch | rows.slicePitch) % sizeof(cl_int) != 0)
      return View::ofRows(std::move(name), root, rows, {});
    return View::ofRows(std::move(name), root, rows,
                        {"int", sizeof(cl_int), {{.type = {ScalarType::Kind::Signed, sizeof(cl_int)}}}});
  }

  /// Adds a mismatch for the region, if there is one, and then one for the bytes outside it.
  void compare(const std::string& name, capture::Id root, std::span<const std::byte> expected,
               std::span<const std::byte> actual, const std::byte* gaps, const std::optional<Rows>& region) {
    if (region) {
      const Encoding encoding = fillsImage() ? runtime::channelsOf(formatOf(*image())).encoding : Encoding::Unsigned;
      Mismatch& inside = mismatches_.emplace_back(
          viewOf("the region in " + name, root, *region), expected.data(), actual.data(), gaps,
          Allowance{.rounding = encoding == Encoding::Float, .signedNormalized = encoding == Encoding::Snorm});
      if (encoding == Encoding::Unorm || encoding == Encoding::Snorm)
        excuseRounding(inside);
    }
    Mismatch& outside =
        mismatches_.emplace_back(View::ofBytes(region ? name + " outside the region" : name, root, 0, expected.size()),
                                 expected.data(), actual.data(), gaps, Allowance{});
    if (region)
      outside.excuseWithin(*region);
  }

  void excuseRounding(Mismatch& pixels) {
    const std::array roundings = roundingsOf(*image(), transfer_.pattern);
    rounded_ = 0 != pixels.excuse([&](const Mismatch::Pair& pair) {
      const std::uint64_t channel = pixels.view().locate(pair.offsetBytes).field->offsetBytes;
      const auto [low, high] = std::array{Scalar::at(&roundings[0].bytes()[channel], pair.actual.type).bits,
                                          Scalar::at(&roundings[1].bytes()[channel], pair.actual.type).bits};
      return low <= high ? pair.actual.bits >= low && pair.actual.bits <= high
                         : pair.actual.bits == low || pair.actual.bits == high;
    });
  }

  const Transfer& transfer_ = *command_.transfer();
  const capture::Ends ends_ = command_.ends();
  std::list<std::vector<std::byte>> kept_;
  std::vector<Mismatch> mismatches_;
  bool rounded_ = false;
};

} // namespace

std::unique_ptr<Replay> replayTransfer(const Command& command, const Replicas& replicas) {
  return std::make_unique<TransferReplay>(command, replicas);
}

} // namespace clarify::diagnose

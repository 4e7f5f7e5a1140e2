#include "capture/encode.hpp"
#include "capture/framing.hpp"
#include "capture/layout.hpp"
#include "capture/reader.hpp"
#include "capture/writer.hpp"

#include <CL/cl.h>
#include <gmock/gmock.h>
#include <zstd.h>

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <random>

namespace clarify::capture {
namespace {

using Bytes = std::vector<std::byte>;
using testing::HasSubstr;
using testing::ThrowsMessage;

Bytes noise(std::size_t size, unsigned seed) {
  std::mt19937_64 random(seed);
  std::vector<std::uint64_t> words(size / sizeof(std::uint64_t) + 1);
  std::ranges::generate(words, random);
  auto bytes = std::as_bytes(std::span(words)).first(size);
  return {bytes.begin(), bytes.end()};
}

Contents contents(std::size_t size, unsigned seed) { return Contents::of(noise(size, seed)); }

Bytes fileOf(const std::vector<Record>& records) {
  Bytes file;
  Writer writer([&](auto bytes) { file.insert(file.end(), bytes.begin(), bytes.end()); }, Writer::Form::File);
  for (const Record& record : records) {
    writer.write(record);
    writer.flush();
  }
  writer.close();
  return file;
}

std::vector<Record> recordsAt(const std::filesystem::path& path) {
  Reader reader(path);
  std::vector<Record> records;
  while (std::optional<Record> record = reader.next())
    records.push_back(std::move(*record));
  return records;
}

std::vector<Record> recordsOf(std::span<const std::byte> file) {
  int descriptor = memfd_create("capture", 0);
  std::shared_ptr<void> closer(nullptr, [&](void*) { close(descriptor); });
  descriptorSink(descriptor)(file);
  return recordsAt("/proc/self/fd/" + std::to_string(descriptor));
}

std::vector<std::string> encoded(const std::vector<Record>& records) {
  std::vector<std::string> all;
  all.reserve(records.size());
  for (const Record& record : records)
    all.push_back(encode(record));
  return all;
}

enum : Id { Gpu = 1, Main, Blur, Pool, Part, Picture, Shared, Blurring, Reading, Mapping };

/// Every field of every record, as version_1.clcap has them. Add what is new to the other tests.
std::vector<Record> everything() {
  Snapshot pool{Pool, contents(256, 1)};
  Snapshot picture{Picture, contents(96, 2)};
  Snapshot shared{Shared, contents(32, 3)};
  Snapshot blurred{Pool, contents(256, 4)};
  report::Location line{"launched", "/src/main.c", 31, 5, "  blur(queue);", "here", {}, "main"};
  return {
      Device{Gpu, "Platform", "OpenCL 3.0", "Device", "1.2.3", "{}"},
      Site{Main, {}, {line}},
      Program{Blur,
              Gpu,
              {{2, "kernel void blur() {}", "-DR=2", {{"a.h", "/src/a.h", "int a;"}}, {{"A", "1"}, {"B"}}}},
              "-g"},
      Memory{Pool, Main, CL_MEM_COPY_HOST_PTR, 256},
      Memory{Part, 0, CL_MEM_READ_ONLY, 64, Pool, 128},
      Memory{Picture, 0, 0, 96, 0, 0, Image{CL_MEM_OBJECT_IMAGE2D, CL_RGBA, CL_UNORM_INT8, 4, {6, 4, 1}}},
      Memory{.id = Shared, .sizeBytes = 32, .svmAddress = 0x7000},
      Begin{Blurring,
            Gpu,
            Main,
            "clEnqueueNDRangeKernel",
            Launch{Blur,
                   "blur",
                   {{Argument::Kind::Value, "four"},
                    {Argument::Kind::Memory, "", Part},
                    {Argument::Kind::Memory, "", Shared, 8},
                    {Argument::Kind::Local, "", 0, 0, 512},
                    {Argument::Kind::Sampler, "", 0, 0, 0, true, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR}},
                   2,
                   {1, 2, 0},
                   {8, 4, 1},
                   Size3{4, 2, 1},
                   32,
                   {Shared}},
            {pool, shared},
            {},
            true},
      End{Blurring, 0, false, {blurred, shared}},
      Begin{Reading,
            Gpu,
            0,
            "clEnqueueReadBufferRect",
            Transfer{Transfer::Kind::Read, true, {Pool, {4, 1, 0}, 16, 64}, {0, {2, 0, 1}, 10, 40}, {8, 2, 2}},
            {blurred},
            contents(58, 5)},
      End{Reading, 0, false, {blurred}, contents(58, 6)},
      Begin{Mapping,
            Gpu,
            0,
            "clEnqueueMapImage",
            Transfer{Transfer::Kind::Map, false, {Picture, {1, 1, 0}}, {}, {2, 2, 1}},
            {picture}},
      End{Mapping, 0, false, {picture}, contents(40, 7), 32, 0},
      Skipped{{Pool}},
      Release{Part},
      Summary{{{Check::Leak,
                report::Severity::Warning,
                report::Blame::Host,
                "blur",
                3,
                "leaks",
                "often",
                "release",
                {line}}},
              {"a binary"},
              true,
              11,
              7,
              2},
  };
}

TEST(Format, RecordsComeBackAsWritten) {
  std::vector<Record> records = recordsOf(fileOf(everything()));
  ASSERT_EQ(encoded(records), encoded(everything()));
  EXPECT_EQ(std::get<End>(records[8]).after[0].contents.bytes(), noise(256, 4));
  EXPECT_EQ(std::get<Program>(records[2]).units[0].macros[1].value, std::nullopt);
}

TEST(Format, TheFirstVersionStillOpensWhole) { EXPECT_EQ(encoded(recordsAt(SAMPLE)), encoded(everything())); }

TEST(Format, AFileCutShortReadsAsFarAsItGoes) {
  const Bytes file = fileOf(everything());
  const std::vector<std::string> all = encoded(everything());
  std::size_t before = 0;
  for (std::size_t size = sizeof(FileHeader); size <= file.size(); size += 7) {
    std::vector<std::string> read = encoded(recordsOf(std::span(file).first(size)));
    ASSERT_TRUE(std::equal(read.begin(), read.end(), all.begin()));
    ASSERT_THAT(read.size(), testing::AnyOf(before, before + 1));
    before = read.size();
  }
  EXPECT_GE(before, all.size() - 1);
}

TEST(Format, OtherFilesAndLaterVersionsAreNamed) {
  EXPECT_THAT([] { recordsOf({}); }, ThrowsMessage<FormatError>(HasSubstr("not a capture")));
  EXPECT_THAT([] { recordsOf(noise(100, 0)); }, ThrowsMessage<FormatError>(HasSubstr("not a capture")));
  Bytes file = fileOf(everything());
  file[offsetof(FileHeader, version)] = std::byte{2};
  EXPECT_THAT([&] { recordsOf(file); }, ThrowsMessage<FormatError>(HasSubstr("version 2")));
}

TEST(Format, AFlippedBitNeverChangesARecord) {
  const Bytes file = fileOf(everything());
  const std::vector<std::string> all = encoded(everything());
  std::size_t refused = 0;
  for (std::size_t offset = sizeof(FileHeader); offset < file.size(); offset += 3) {
    Bytes damaged = file;
    damaged[offset] ^= std::byte(1U << offset % 8);
    try {
      std::vector<std::string> read = encoded(recordsOf(damaged));
      ASSERT_TRUE(std::equal(read.begin(), read.end(), all.begin())) << offset;
    } catch (const FormatError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, file.size() / 3 * 9 / 10);
}

/// A buffer of which each of `commands` fills rewrites the first `changedBytes`.
std::uint64_t bytesForRewrites(std::size_t sizeBytes, std::size_t changedBytes, unsigned commands,
                               Writer::Sink sink = {}) {
  std::uint64_t total = 0;
  Writer writer([&](auto bytes) { total += bytes.size(), sink ? sink(bytes) : void(); }, Writer::Form::File);
  writer.write(Device{Gpu});
  writer.write(Memory{.id = Pool, .sizeBytes = sizeBytes});
  Bytes bytes = noise(sizeBytes, 0);
  Contents before = writer.store(bytes);
  for (unsigned command = 1; command <= commands; ++command) {
    Transfer fill{.kind = Transfer::Kind::Fill, .destination = {Pool}, .region = {changedBytes, 1, 1}, .pattern = "x"};
    writer.write(Begin{.id = Reading, .device = Gpu, .work = fill, .before = {{Pool, before}}});
    for (std::size_t offset = 0; offset < changedBytes; offset += chunkBytes)
      std::memcpy(&bytes[offset], &command, sizeof command);
    before = writer.store(bytes);
    writer.write(End{.id = Reading, .after = {{Pool, before}}});
  }
  writer.close();
  return total;
}

TEST(Format, UnchangedBytesAreStoredOnce) {
  EXPECT_LT(bytesForRewrites(16 * chunkBytes, 4, 8), (16 + 8 + 1) * chunkBytes);
}

TEST(Format, TheReaderLetsGoOfOldBytes) {
  int file = memfd_create("capture", 0);
  bytesForRewrites(16 * chunkBytes, 8 * chunkBytes, 40, descriptorSink(file));
  Reader reader("/proc/self/fd/" + std::to_string(file));
  std::vector<std::weak_ptr<const Chunk>> rewritten;
  while (std::optional<Record> record = reader.next())
    if (const auto* end = std::get_if<End>(&*record))
      rewritten.push_back(end->after[0].contents.chunks[0]);
  close(file);
  ASSERT_EQ(rewritten.size(), 40U);
  EXPECT_TRUE(rewritten.front().expired());
  EXPECT_FALSE(rewritten.back().expired());
}

/// Does all that the reader's promises allow a judge to do without looking.
void trust(const Reader& reader, const Begin& begin) {
  const auto* transfer = std::get_if<Transfer>(&begin.work);
  if (transfer == nullptr) {
    const Program& program = reader.program(std::get<Launch>(begin.work).program);
    ASSERT_TRUE(!program.units.empty() || !program.opaque.empty());
    return;
  }
  auto at = [&](const Place& place) { return place.memory != 0 ? &reader.memory(place.memory) : nullptr; };
  Ends ends{at(transfer->source), at(transfer->destination)};
  for (auto [memory, rows] : {std::pair(ends.source, sourceRowsOf(*transfer, ends)),
                              std::pair(ends.destination, destinationRowsOf(*transfer, ends))}) {
    if (memory == nullptr)
      continue;
    auto snapshot = std::ranges::find(begin.before, rootOf(*memory), &Snapshot::memory);
    ASSERT_TRUE(rows && snapshot != begin.before.end());
    ASSERT_LE(rows->end(), snapshot->contents.sizeBytes());
  }
}

// An attacker can make the checksums right, so this damages the records beneath them.
TEST(Format, FuzzedRecordsAreRefusedOrConsistent) {
  const Bytes file = fileOf(everything());
  Bytes plain(1 << 16);
  plain.resize(ZSTD_decompress(plain.data(), plain.size(), file.data(), file.size()));
  std::vector<std::span<std::byte>> records; // With their headers. Chunks' bytes lie between them.
  for (std::size_t offset = 0; offset + sizeof(RecordHeader) <= plain.size(); ++offset) {
    RecordHeader header;
    std::memcpy(&header, &plain[offset], sizeof header);
    auto rest = std::span(plain).subspan(offset + sizeof header);
    if (header.sizeBytes <= rest.size() && checksumOf(rest.first(header.sizeBytes)) == header.checksum)
      records.emplace_back(&plain[offset], sizeof header + header.sizeBytes);
  }
  ASSERT_GT(records.size(), everything().size());

  const char* wanted = std::getenv("CLARIFY_FUZZ_ROUNDS");
  const unsigned rounds = wanted != nullptr ? std::stoul(wanted) : 10000;
  const Bytes original = plain;
  int descriptor = memfd_create("capture", 0);
  unsigned accepted = 0;
  for (unsigned seed = 0; seed < rounds; ++seed) {
    std::minstd_rand random(seed + 1);
    std::ranges::copy(original, plain.begin());
    for (unsigned changes = 1 + random() % 3; changes != 0; --changes) {
      std::span record = records[random() % records.size()];
      std::span body = record.subspan(sizeof(RecordHeader));
      body[random() % body.size()] = std::byte(random() % 2 == 0 ? random() % 16 : random());
      std::uint32_t checksum = checksumOf(body);
      std::memcpy(&record[offsetof(RecordHeader, checksum)], &checksum, sizeof checksum);
    }
    Bytes damaged(file.begin(), file.begin() + sizeof(FileHeader));
    damaged.resize(sizeof(FileHeader) + ZSTD_compressBound(plain.size()));
    damaged.resize(sizeof(FileHeader) + ZSTD_compress(&damaged[sizeof(FileHeader)], ZSTD_compressBound(plain.size()),
                                                      plain.data(), plain.size(), -5));
    ASSERT_EQ(ftruncate(descriptor, 0) + pwrite(descriptor, damaged.data(), damaged.size(), 0), std::ssize(damaged));
    try {
      Reader reader("/proc/self/fd/" + std::to_string(descriptor));
      while (std::optional<Record> record = reader.next())
        if (const auto* begin = std::get_if<Begin>(&*record))
          ASSERT_NO_THROW(trust(reader, *begin)) << "seed " << seed;
      ++accepted;
    } catch (const FormatError& error) {
      ASSERT_THAT(error.what(), testing::Not(HasSubstr("a record does not match its checksum")));
    }
  }
  close(descriptor);
  EXPECT_GT(accepted, rounds / 10);
  EXPECT_LT(accepted, rounds * 9 / 10);
}

} // namespace
} // namespace clarify::capture

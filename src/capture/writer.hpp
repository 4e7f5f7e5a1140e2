#pragma once

#include "capture/records.hpp"

#include <functional>

namespace clarify::capture {

class ChunkPool;

/// Writes records, and each chunk of their contents once for as long as it stays in use. Not thread-safe.
class Writer {
public:
  enum class Form : std::uint8_t {
    File, ///< With a header, checksums and compression.
    Live, ///< For a socket.
  };
  /// Takes all the bytes, or throws.
  using Sink = std::function<void(std::span<const std::byte>)>;

  /// The reader of a live stream must have the same `pool`.
  Writer(Sink sink, Form form, std::shared_ptr<ChunkPool> pool = {});
  ~Writer();

  /// Writes the chunks that are new, without keeping their bytes. The result serves only in this writer's records.
  Contents store(std::span<const std::byte> bytes);

  void write(const Record& record);

  /// Hands all that has been written to the sink. A file is readable up to here even if it never gets further.
  void flush();
  /// Ends a file.
  void close();

private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Writes to a file or a socket, which it leaves open. Throws std::system_error.
Writer::Sink descriptorSink(int descriptor);

} // namespace clarify::capture

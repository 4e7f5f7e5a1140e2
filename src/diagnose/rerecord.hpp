#pragma once

#include "diagnose/stream.hpp"
#include "diagnose/vendor.hpp"

namespace clarify::diagnose {

/// Runs each command of a capture that `--kernel`, `--launches` and `shard` select on `vendor`, `repeats` times from
/// its recorded inputs. Writes a live stream of that to `socket`, as if the program had run there, and heeds the
/// answers.
void rerecord(capture::Reader& reader, Vendor& vendor, Shard shard, std::uint64_t repeats, int socket);

} // namespace clarify::diagnose

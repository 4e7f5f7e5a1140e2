#include "diagnose/reduce/messages.hpp"

#include "support/byte_archive.hpp"

#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>

namespace cereal {

using namespace clarify;

void save(BinaryOutputArchive& archive, const capture::Contents& contents) {
  std::string bytes(contents.sizeBytes(), 0);
  contents.copyTo(reinterpret_cast<std::byte*>(bytes.data()));
  archive(bytes);
}

void load(BinaryInputArchive& archive, capture::Contents& contents) {
  std::string bytes;
  archive(bytes);
  contents = capture::Contents::of(std::as_bytes(std::span(bytes)));
}

template <typename Archive> void serialize(Archive& archive, capture::Snapshot& v) { archive(v.memory, v.contents); }
template <typename Archive> void serialize(Archive& archive, capture::End& v) {
  archive(v.id, v.status, v.after, v.host, v.rowPitch, v.slicePitch);
}
template <typename Archive> void serialize(Archive& archive, capture::Device& v) {
  archive(v.id, v.platformName, v.platformVersion, v.name, v.driverVersion, v.description);
}
template <typename Archive> void serialize(Archive& archive, diagnose::WrongValue& v) {
  archive(v.root, v.offsetBytes, v.type.kind, v.type.sizeBytes, v.expected, v.actual, v.tolerance);
}
template <typename Archive> void serialize(Archive& archive, reduce::Remark& v) {
  archive(v.check, v.severity, v.message);
}
template <typename Archive> void serialize(Archive& archive, reduce::Evidence& v) {
  archive(v.symptom, v.signal, v.message, v.wrong, v.runs, v.wrongRuns, v.remarks, v.subGroupSize, v.outputs.low,
          v.outputs.high);
}
template <typename Archive> void serialize(Archive& archive, reduce::Screening& v) {
  archive(v.objection, v.remarks, v.expected);
}
template <typename Archive> void serialize(Archive& archive, reduce::Outputs& v) {
  archive(v.subGroupSize, v.distinct);
}
template <typename Archive> void serialize(Archive& archive, reduce::Accused& v) { archive(v.command, v.evidence); }

} // namespace cereal

namespace clarify::reduce {

template <typename Message> std::string pack(const Message& message) { return toBytes(message); }

template <typename Message> Message unpack(const std::string& bytes) { return fromBytes<Message>(bytes); }

template std::string pack(const Screening&);
template std::string pack(const Outputs&);
template std::string pack(const capture::Device&);
template std::string pack(const std::optional<Evidence>&);
template std::string pack(const std::optional<Accused>&);
template Screening unpack(const std::string&);
template Outputs unpack(const std::string&);
template capture::Device unpack(const std::string&);
template std::optional<Evidence> unpack(const std::string&);
template std::optional<Accused> unpack(const std::string&);

} // namespace clarify::reduce

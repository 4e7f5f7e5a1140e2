#include "devices/description.hpp"

#include "devices/macros.hpp"
#include "devices/queries.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cstring>
#include <sstream>

namespace clarify::devices {
namespace {

using nlohmann::json;
using Numbers = std::vector<std::uint64_t>;
using Names = std::vector<std::string>;

constexpr const char* versionKey = "clarify_device";
/// Raised only when a reader of the last version would go wrong. New keys and queries need no new version.
constexpr std::uint64_t formatVersion = 1;
constexpr int mostDepth = 8;

template <class T> T answerOf(const Description& description, std::string_view query) {
  const auto found = description.answers.find(query);
  const T* answer = found != description.answers.end() ? std::get_if<T>(&found->second) : nullptr;
  return answer ? *answer : T{};
}

void expect(bool holds, std::string_view key, std::string_view kind) {
  if (!holds)
    throw std::invalid_argument(fmt::format("`{}` must be {}", key, kind));
}

template <class T> T readNumber(const json& value, std::string_view key) {
  expect(value.is_number_unsigned() && value.get<std::uint64_t>() <= std::numeric_limits<T>::max(), key,
         fmt::format("a whole number from 0 to {}", std::numeric_limits<T>::max()));
  return value.get<T>();
}

std::string readText(const json& value, std::string_view key) {
  expect(value.is_string(), key, "a string");
  return value;
}

template <class T> std::vector<T> readList(const json& value, std::string_view key, auto readElement) {
  expect(value.is_array(), key, "a list");
  std::vector<T> list;
  for (const json& element : value)
    list.push_back(readElement(element, key));
  return list;
}

cl_image_format readFormat(const json& value, std::string_view key) {
  const auto pair = readList<cl_uint>(value, key, readNumber<cl_uint>);
  expect(pair.size() == 2, key, "a list of pairs: a channel order and a channel type");
  return {pair[0], pair[1]};
}

Answer readAnswer(const json& value, const Query& query) {
  switch (query.type) {
  case Query::Type::Uint: return std::uint64_t{readNumber<cl_uint>(value, query.name)};
  case Query::Type::Ulong: return readNumber<cl_ulong>(value, query.name);
  case Query::Type::Text: return readText(value, query.name);
  case Query::Type::Uints: return readList<std::uint64_t>(value, query.name, readNumber<cl_uint>);
  case Query::Type::NamesWithVersions: return readList<std::string>(value, query.name, readText);
  case Query::Type::Ulongs: break;
  }
  Numbers numbers = readList<std::uint64_t>(value, query.name, readNumber<cl_ulong>);
  expect(query.code != CL_DEVICE_MAX_WORK_ITEM_SIZES || numbers.size() == 3, query.name, "a list of three sizes");
  return numbers;
}

json parse(std::string_view text) {
  if (text.size() > mostJsonBytes)
    throw std::invalid_argument(fmt::format("it has more than {} bytes", mostJsonBytes));
  try {
    return json::parse(text, [](int depth, json::parse_event_t, json&) {
      if (depth > mostDepth)
        throw std::invalid_argument(fmt::format("it is nested more than {} deep", mostDepth));
      return true;
    });
  } catch (const json::exception& error) {
    throw std::invalid_argument(fmt::format("it is not JSON:{}", std::strchr(error.what(), ']') + 1));
  }
}

json section(const json& root, const char* key) {
  json value = root.value(key, json::object());
  expect(value.is_object(), key, "an object");
  return value;
}

} // namespace

std::string Description::text(std::string_view query) const { return answerOf<std::string>(*this, query); }
std::uint64_t Description::number(std::string_view query) const { return answerOf<std::uint64_t>(*this, query); }

std::vector<std::string> Description::capabilities() const {
  Names names;
  std::istringstream extensions(text("CL_DEVICE_EXTENSIONS"));
  for (std::string name; extensions >> name;)
    names.push_back(name);
  std::ranges::copy(answerOf<Names>(*this, "CL_DEVICE_OPENCL_C_FEATURES"), std::back_inserter(names));
  return names;
}

std::string toJson(const Description& description) {
  json root = {{versionKey, formatVersion},
               {"platform_index", description.platformIndex},
               {"sub_group_size", description.subGroupSize},
               {"macros", description.macros}};
  for (const auto& [name, answer] : description.answers)
    std::visit([&](const auto& value) { root["queries"][name] = value; }, answer);
  for (const cl_image_format& format : description.imageFormats)
    root["image_formats"].push_back({format.image_channel_order, format.image_channel_data_type});
  return root.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

Description fromJson(std::string_view text) {
  const json root = parse(text);
  if (!root.contains(versionKey))
    throw std::invalid_argument("it is not what `clarify devices --save` writes");
  if (const auto version = readNumber<std::uint64_t>(root[versionKey], versionKey); version != formatVersion)
    throw std::invalid_argument(fmt::format("it has version {}, but this Clarify reads {}", version, formatVersion));

  Description description{
      .platformIndex = readNumber<std::uint32_t>(root.value("platform_index", json(0U)), "platform_index"),
      .subGroupSize = readNumber<std::uint32_t>(root.value("sub_group_size", json(0U)), "sub_group_size"),
      .imageFormats =
          readList<cl_image_format>(root.value("image_formats", json::array()), "image_formats", readFormat)};
  for (const json answers = section(root, "queries"); const auto& [name, value] : answers.items())
    if (const Query* query = findQuery(name))
      description.answers.emplace(name, readAnswer(value, *query));
  for (const json macros = section(root, "macros"); const auto& [name, value] : macros.items()) {
    expect(isIdentifier(name) && isPlainValue(readText(value, name)), name, "a macro with a plain value");
    description.macros.emplace(name, value);
  }
  return description;
}

} // namespace clarify::devices

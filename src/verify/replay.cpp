// Replay files. An array's "bits" are its elements in hex, and "V*N" stands for N copies of V.
#include <algorithm>
#include <charconv>
#include <cstring>
#include <iomanip>
#include <nlohmann/json.hpp>

#include <myelin/verify/check.hpp>

#include "verify/text.hpp"

namespace myelin::verify {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kFormat = "myelin-replay";
constexpr int kVersion = 1;
/// Repeats let a small file claim any size.
constexpr std::size_t kMostElements = std::size_t{1} << 26;
constexpr int kMostDepth = 8;

template <class T>
std::string encode_bits(std::span<const T> values) {
  std::ostringstream text;
  text << std::uppercase << std::setfill('0');
  const auto bits_at = [&](std::size_t i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &values[i], sizeof(T));
    return bits;
  };
  for (std::size_t i = 0, run = 0; i < values.size(); i += run) {
    for (run = 1; i + run < values.size() && bits_at(i + run) == bits_at(i);) ++run;
    text << (i == 0 ? "" : " ") << std::hex << std::setw(2 * sizeof(T)) << bits_at(i);
    if (run > 1) text << '*' << std::to_string(run);
  }
  return text.str();
}

Json encode(const Values& values) {
  Json object = Json::object();
  for (const auto& [name, tensor] : values.tensors) {
    object[name] = {{"dtype", to_string(tensor.dtype())},
                    {"shape", tensor.shape()},
                    {"bits", tensor.visit([](auto elements) { return encode_bits(elements); })}};
  }
  for (const auto& [name, word] : values.words) object[name] = word;
  return object;
}

std::optional<std::uint64_t> parse_number(std::string_view text, int base) {
  std::uint64_t value = 0;
  const char* end = text.data() + text.size();
  const auto result =
      std::from_chars(text.data(), end, value, base);  // NOLINT(*stringview-data*): has its end
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

template <class T>
void parse_bits(const std::string& text, std::span<T> values) {
  std::istringstream words(text);
  std::size_t filled = 0;
  for (std::string word; words >> word;) {
    const std::size_t star = word.find('*');
    const auto bits = parse_number(word.substr(0, star), 16);
    const auto copies = star == std::string::npos ? 1 : parse_number(word.substr(star + 1), 10);
    if (!bits || !copies || (*bits >> (8 * sizeof(T) - 1)) > 1) {
      reject("element ", filled, " of \"bits\" is not a number of ", 8 * sizeof(T), " bits in hex");
    }
    if (*copies > values.size() - filled)
      reject("\"bits\" has more than ", values.size(), " elements");
    T value;
    std::memcpy(&value, &*bits, sizeof value);
    std::ranges::fill(values.subspan(filled, *copies), value);
    filled += *copies;
  }
  if (filled != values.size()) reject("\"bits\" has ", filled, " elements, not ", values.size());
}

const Json& member(const Json& object, const char* key, Json::value_t type, const char* kind) {
  const auto found = object.find(key);
  if (found == object.end() || found->type() != type) reject('"', key, "\" must be ", kind);
  return *found;
}

std::string text_member(const Json& object, const char* key) {
  return member(object, key, Json::value_t::string, "a string");
}

Tensor parse_tensor(const Json& object, std::size_t& elements_left) {
  Shape shape;
  double count = 1;
  for (const Json& size : member(object, "shape", Json::value_t::array, "a list of sizes")) {
    if (!size.is_number_unsigned()) reject("\"shape\" must be a list of sizes");
    count *= static_cast<double>(std::max<std::size_t>(shape.emplace_back(size), 1));
  }
  if (count > static_cast<double>(elements_left))
    reject("the arrays pass the limit of 2^26 elements");
  elements_left -= static_cast<std::size_t>(count);

  Tensor tensor = Tensor::zeros(dtype_named(text_member(object, "dtype")), shape);
  tensor.visit([&](auto values) { parse_bits(text_member(object, "bits"), values); });
  return tensor;
}

Values parse_values(const Json& file, const char* key) {
  Values values;
  std::size_t elements_left = kMostElements;
  for (const auto& [name, value] : member(file, key, Json::value_t::object, "an object").items()) {
    try {
      if (value.is_string()) {
        values.words[name] = value;
      } else {
        values.tensors.emplace(name, parse_tensor(value, elements_left));
      }
    } catch (const std::invalid_argument& error) {
      reject(key, '.', name, ": ", error.what());
    }
  }
  return values;
}

Json parse_json(std::string_view text) {
  try {
    return Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
      if (depth > kMostDepth) reject("not a replay file: it is nested too deeply");
      return true;
    });
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    reject("not JSON: ", message.substr(message.find(']') + 2));
  }
}

}  // namespace

std::string encode_replay(const Replay& replay) {
  Json file = {{"format", kFormat}, {"version", kVersion}, {"op", replay.op}};
  if (!replay.note.empty()) file["note"] = replay.note;
  if (replay.seed != 0) file["seed"] = replay.seed;
  file["arguments"] = encode(replay.arguments);
  if (!replay.expected.tensors.empty()) file["expected"] = encode(replay.expected);
  return file.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Replay parse_replay(std::string_view text) {
  const Json file = parse_json(text);
  if (!file.contains("format") || file["format"] != kFormat) {
    reject(R"(not a replay file: "format" must be ")", kFormat, '"');
  }
  if (const Json& version =
          member(file, "version", Json::value_t::number_unsigned, "a whole number");
      version != kVersion) {
    reject("this release reads replay files of version ", kVersion, ", not ", version);
  }
  Replay replay{text_member(file, "op"), parse_values(file, "arguments")};
  if (file.contains("expected")) replay.expected = parse_values(file, "expected");
  if (file.contains("note")) replay.note = text_member(file, "note");
  if (file.contains("seed"))
    replay.seed = member(file, "seed", Json::value_t::number_unsigned, "a whole number");
  return replay;
}

}  // namespace myelin::verify

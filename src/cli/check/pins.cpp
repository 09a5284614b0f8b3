#include "cli/check/pins.hpp"

#include <algorithm>
#include <set>

#include "cli/tensors.hpp"
#include "formats/text.hpp"

namespace myelin::cli {
namespace {

using verify::Values;

std::function<bool(const Values&)> test_for(const verify::Parameter& parameter,
                                            const std::string& value) {
  const std::string& name = parameter.name;
  std::string choices;
  for (const std::string& word : parameter.words) {
    if (word == value) return [=](const Values& in) { return in.word(name) == value; };
    choices += (choices.empty() ? "" : ", ") + word;
  }
  for (const verify::Dtype dtype : parameter.dtypes) {
    if (to_string(dtype) == value)
      return [=](const Values& in) { return in[name].dtype() == dtype; };
    choices += (choices.empty() ? "" : ", ") + std::string(to_string(dtype));
  }
  if (std::ranges::count(parameter.ranks, 0U) == 0)
    throw std::invalid_argument(formats::in_quotes(value) + " is not one of: " + choices);
  const verify::Tensor wanted = parse_tensor(value, parameter.dtypes.front());
  if (!wanted.shape().empty()) throw std::invalid_argument("a pin takes one number, not a list");
  return [name, text = to_json_text(wanted)](const Values& in) {
    return in[name].shape().empty() && to_json_text(in[name]) == text;
  };
}

}  // namespace

Pins::Pins(const verify::Op& op, const std::vector<std::string>& words) {
  std::set<std::string> pinned;
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos)
      throw std::invalid_argument(formats::in_quotes(word) + " is not NAME=VALUE");
    const verify::Parameter& parameter = op.parameter(word.substr(0, equals));
    if (!pinned.insert(parameter.name).second)
      throw std::invalid_argument(parameter.name + " is given twice");
    try {
      tests_.push_back(test_for(parameter, word.substr(equals + 1)));
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(parameter.name + ": " + error.what());
    }
    text_ += (text_.empty() ? "" : " ") + word;
  }
}

bool Pins::admit(const Values& arguments) const {
  return std::ranges::all_of(tests_, [&](const auto& test) { return test(arguments); });
}

}  // namespace myelin::cli

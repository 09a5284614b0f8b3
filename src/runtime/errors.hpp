#pragma once

#include <sstream>
#include <string>

#include "runtime/device.hpp"

namespace myelin::detail {

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw Error(Error::Kind::InvalidInput, Reason::InvalidInput, concat(parts...));
}

/// Throws a backend's failure as an Error with the reason code of its kind.
void check(const Status& status);

}  // namespace myelin::detail

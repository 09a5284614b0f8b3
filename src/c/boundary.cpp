#include "c/boundary.hpp"

#include <cstdio>
#include <new>

namespace myelin::c {
namespace {

/// Of a fixed size, so that a lack of memory can be noted too. A longer message is cut.
thread_local char last_message[1024];
thread_local const char* last_reason = "";

myelin_status status_of(Error::Kind kind) {
  switch (kind) {
    case Error::Kind::InvalidInput:
      return MYELIN_INVALID_INPUT;
    case Error::Kind::Unavailable:
      return MYELIN_UNAVAILABLE;
    case Error::Kind::OutOfMemory:
      return MYELIN_OUT_OF_MEMORY;
    case Error::Kind::Launch:
      return MYELIN_LAUNCH_FAILED;
    case Error::Kind::Driver:
      return MYELIN_DRIVER_FAILED;
  }
  return MYELIN_OTHER_FAILURE;
}

}  // namespace

myelin_status note_failure(const char* function) noexcept {
  const auto note = [&](myelin_status status, const char* text, std::optional<Reason> reason = {}) {
    std::snprintf(last_message, sizeof last_message, "%s%s%s", function, *function ? ": " : "",
                  text);
    // The codes are string literals.
    last_reason = reason ? to_string(*reason).data() : "";  // NOLINT(*-stringview-data-usage)
    return status;
  };
  try {
    throw;
  } catch (const Error& error) {
    // The library's messages name their call.
    function = "";
    return note(status_of(error.kind()), error.what(), error.reason());
  } catch (const std::invalid_argument& error) {
    return note(MYELIN_INVALID_INPUT, error.what(), Reason::InvalidInput);
  } catch (const std::bad_alloc&) {
    return note(MYELIN_OUT_OF_MEMORY, "the host is out of memory");
  } catch (const std::length_error&) {
    return note(MYELIN_OUT_OF_MEMORY, "an array is larger than the host's memory");
  } catch (const std::exception& error) {
    return note(MYELIN_OTHER_FAILURE, error.what());
  } catch (...) {
    return note(MYELIN_OTHER_FAILURE, "an unknown exception was thrown");
  }
}

void refuse_null(const char* name) { throw std::invalid_argument(std::string(name) + " is null"); }

void require_unused(std::span<const std::uint64_t> reserved) {
  for (const std::uint64_t word : reserved)
    if (word != 0) throw std::invalid_argument("the options' reserved words must be 0");
}

}  // namespace myelin::c

const char* myelin_last_message() { return myelin::c::last_message; }
const char* myelin_last_reason() { return myelin::c::last_reason; }

#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace myelin::cli {

/// A program whose standard input and output are lines from and to this one. It ends with this
/// object.
class LineChild {
 public:
  enum class Errors { Shown, Hidden };

  /// The first word is looked for on PATH if it has no slash. Throws std::system_error.
  LineChild(std::vector<std::string> words, Errors errors);
  LineChild(const LineChild&) = delete;
  LineChild& operator=(const LineChild&) = delete;
  ~LineChild();

  /// If the child has gone, the next receive() shows it.
  void send(std::string line) const;
  /// Ends its input, which asks it to go.
  void hang_up() const;
  /// Nothing once the child has ended, has been silent for ten minutes, or is past 16 MiB in a
  /// line.
  std::optional<std::string> receive();

 private:
  pid_t pid_ = 0;
  int socket_ = -1;
  std::string unread_;
};

}  // namespace myelin::cli

// The processes that Open MPI's mpirun started together.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>
#include <vector>

#include "apps/ranks/transport.hpp"

namespace myelin::apps {

struct Share {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// A rank that fails just exits, without finish(). mpirun then ends the others.
class Ranks {
 public:
  /// False for a process on its own, or with MYELIN_MPI=0.
  static bool are_several();
  /// Throws an Error of kind Unavailable if the module is missing.
  static Ranks join(const std::filesystem::path& module);

  std::size_t rank() const { return static_cast<std::size_t>(transport_->rank); }
  std::size_t size() const { return static_cast<std::size_t>(transport_->size); }
  /// The first rank writes the results.
  bool is_first() const { return rank() == 0; }
  /// Among the ranks on this machine.
  int local_rank() const { return local_rank_; }

  /// This rank's part of so many items. The parts lie in the order of the ranks.
  Share share_of(std::size_t items) const;

  /// Throws std::invalid_argument unless every rank describes its work with the same text.
  void require_same(std::string_view work) const;

  template <class T>
  void send(std::size_t to, const std::vector<T>& values) const {
    transport_->send(static_cast<int>(to), values.data(), values.size() * sizeof(T));
  }
  /// Takes as many as `values` has.
  template <class T>
  void receive(std::size_t from, std::vector<T>& values) const {
    transport_->receive(static_cast<int>(from), values.data(), values.size() * sizeof(T));
  }

  /// Each rank's value comes into `all`, once is_exchanged() says so. Leave both alone till then.
  template <class T>
  void begin_exchange(const T& mine, std::vector<T>& all) const {
    all.resize(size());
    transport_->begin_exchange(&mine, all.data(), sizeof(T));
  }
  bool is_exchanged() const { return transport_->is_exchanged(); }

  template <class T>
  std::vector<T> exchange(const T& mine) const {
    std::vector<T> all;
    begin_exchange(mine, all);
    while (!is_exchanged()) rest();
    return all;
  }

  /// Between looks at an exchange, so that a rank that waits leaves its core to the others.
  static void rest();

  /// Returns once every rank has called it.
  void finish() const { transport_->finish(); }

 private:
  Ranks(const Transport* transport, int local_rank)
      : transport_(transport), local_rank_(local_rank) {}

  const Transport* transport_;
  int local_rank_;
};

}  // namespace myelin::apps

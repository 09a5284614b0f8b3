// One call of an op, in either of its forms, with what the documentation says must come of it.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <initializer_list>

#include <myelin/oracle/compare.hpp>

#include "session.hpp"

namespace myelin::fuzz {

template <class T>
struct Input {
  /// For the form on a stream.
  View<const T> view;
  /// The same elements, for the form on host spans.
  std::vector<T> values;

  std::span<const T> first(std::size_t count) const { return std::span(values).first(count); }
};

template <class T>
struct Output {
  View<T> view;
  Region region;
  /// What the form on host spans returned.
  std::vector<T> values = {};
};

template <class T>
struct Replacement {
  std::size_t count;
  std::vector<Input<T>> inputs = {};
  Output<T> output = {};
};

class Call {
 public:
  /// Picks a form and a queue. `sizes` are the call's own, such as its rows and columns.
  Call(Session& session, const char* op, std::initializer_list<std::size_t> sizes);

  const Home& home() const { return queue_->home; }
  const Context& context() const { return *queue_->home; }
  Stream& stream() { return queue_->stream; }
  bool is_on_host() const { return on_host_; }
  bool has_lent_workspace() const { return queue_->lent.bytes != 0; }

  template <class T>
  Input<T> input(std::size_t needed) {
    return take(session_.place<T>(home(), needed), needed);
  }
  /// An input that the call needs all of, however long it turns out.
  template <class T>
  Input<T> whole_input(std::size_t about) {
    const Placed<T> placed = session_.place<T>(home(), about);
    return take(placed, placed.view.size());
  }
  /// An input that the call does without if it is empty.
  template <class T>
  Input<T> optional_input(std::size_t needed) {
    const Placed<T> placed = session_.place<T>(home(), needed);
    return take(placed, placed.view.empty() ? 0 : needed);
  }
  template <class T>
  Output<T> output(std::size_t needed) {
    if (on_host_) {
      if (needed > kMostElements) must_refuse("a result that no memory holds");
      return {};
    }
    return give(session_.place<T>(home(), needed), needed);
  }
  /// An output that the form on a stream leaves out if it is empty.
  template <class T>
  Output<T> optional_output(std::size_t needed) {
    if (on_host_) return output<T>(needed);
    if (session_.choices.one_in(2)) return {};
    const Placed<T> placed = session_.place<T>(home(), needed);
    return give(placed, placed.view.empty() ? 0 : needed);
  }
  template <class T>
  bool gives(const Output<T>& optional) const {
    return on_host_ || !optional.view.empty();
  }
  /// A whole input and an output of its length, which may start where it does. They come first.
  template <class T>
  std::pair<Input<T>, Output<T>> update(std::size_t about) {
    const Placed<T> from = session_.place<T>(home(), about);
    const std::size_t count = from.view.size();
    Input<T> input = take(from, count);
    if (on_host_) return {std::move(input), {}};
    const Placed<T> to = session_.choices.one_in(2) ? from : session_.place<T>(home(), count);
    if (to.view.data() == from.view.data()) uses_.clear();
    return {std::move(input), give(to, count)};
  }

  /// `inputs` arrays and an output, which may start where any of them does. They come first. Each
  /// has `count` elements, or if they are `whole`, as many as the first turns out to have.
  template <class T>
  Replacement<T> replace(std::size_t inputs, std::size_t count, bool whole = false) {
    Replacement<T> all{count};
    std::vector<Placed<T>> places;
    while (places.size() < inputs) {
      places.push_back(session_.place<T>(home(), all.count));
      if (whole) all.count = places.front().view.size();
      all.inputs.push_back(take(places.back(), all.count));
    }
    if (on_host_) return all;
    const Placed<T> to =
        session_.choices.one_in(2) ? session_.any_of(places) : session_.place<T>(home(), all.count);
    std::erase_if(uses_, [&](const Use& use) {
      return use.region.block == to.region.block && use.region.offset == to.region.offset;
    });
    all.output = give(to, all.count);
    return all;
  }

  void must_refuse(const char* reason) { refusal_ = reason; }
  /// The call may use this much of a lent workspace, and may refuse a shorter one.
  void uses_workspace(std::size_t bytes);

  /// Makes the call in the form that was picked, and says whether it was accepted. An Error that
  /// has no cause in the arguments is a finding, and so is a cause that gives no Error.
  bool run(const std::function<void()>& on_stream, const std::function<void()>& on_host);

  /// `oracle` gives what `output` must hold now. It is not asked for an empty result.
  template <class T, class Oracle>
  void expect(Output<T>& output, std::size_t count, const Oracle& oracle) {
    std::vector<T> expected;
    if (count != 0) expected = oracle();
    require(expected.size() == count, "the harness knows the result's size");
    if (on_host_) return require(!oracle::compare(expected, output.values), "the oracle's bits");
    if (count == 0) return;
    // Any NaN will do, so the model needs the bits that this backend chose.
    if (std::ranges::any_of(expected, [](T value) { return std::isnan(value); })) {
      stream().synchronize();
      std::vector<T> held = context().download(output.view.subview(0, count));
      require(!oracle::compare(expected, held), "the oracle's bits");
      expected = std::move(held);
    }
    std::memcpy(output.region.model(), expected.data(), count * sizeof(T));
  }

 private:
  struct Use {
    Region region;
    bool written;
  };

  template <class T>
  Input<T> take(const Placed<T>& placed, std::size_t needed) {
    std::vector<T> values(placed.view.size());
    if (placed.region.bytes != 0)
      std::memcpy(values.data(), placed.region.model(), placed.region.bytes);
    use(placed.region, values.size(), needed, sizeof(T), placed.flaw, false);
    return {placed.view, std::move(values)};
  }

  template <class T>
  Output<T> give(const Placed<T>& placed, std::size_t needed) {
    return {placed.view,
            use(placed.region, placed.view.size(), needed, sizeof(T), placed.flaw, true)};
  }

  /// Notes any reason to refuse the argument, and returns the part of it that is needed.
  Region use(Region region, std::size_t size, std::size_t needed, std::size_t element_bytes,
             const char* flaw, bool written);

  Session& session_;
  std::shared_ptr<Queue> queue_;
  bool on_host_;
  std::vector<Use> uses_;
  const char* refusal_ = nullptr;
  bool may_refuse_ = false;
  bool spoils_workspace_ = false;
};

/// Whether `action` throws an Error, which must be one that leaves the context working.
bool is_refused(Session& session, const std::function<void()>& action);

}  // namespace myelin::fuzz

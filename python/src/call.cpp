#include "call.hpp"

#include <map>

#include "runtime/access.hpp"

namespace myelin::python {
namespace {

constexpr std::size_t kUsualArrays = 8;

/// The GIL guards them. They are never closed, since arrays may outlive this module.
const Place& default_place(int device) {
  static auto& opened = *new std::map<int, Place>();
  if (const auto found = opened.find(device); found != opened.end()) return found->second;
  const Context context(
      {.backend = device == kHost ? Backend::Cpu : Backend::Cuda, .device = std::max(device, 0)});
  return opened.emplace(device, Place{context, device}).first->second;
}

}  // namespace

Call::Call(const char* op, const Place* place, nb::handle out) : op_(op), out_(out) {
  if (place != nullptr) place_ = *place;
  held_.reserve(kUsualArrays);
}

const Place& Call::place() {
  return place_ ? *place_
                : place_.emplace(default_place(held_.empty() ? kHost : held_[0].imported.device));
}

const Imported& Call::imported(const char* name, nb::handle array, bool is_written) {
  for (const Held& each : held_) {
    if (each.object.is(array) && (each.is_written || !is_written)) return each.imported;
  }
  if (held_.empty()) first_name_ = name;
  held_.push_back({nb::borrow(array), import_array(op_, name, array, is_written), is_written});
  return held_.back().imported;
}

bool Call::is_on_host(const char* name, nb::handle array) {
  return imported(name, array, false).device == kHost;
}

Operand<const Word> Call::counts(const char* name, nb::handle array, const Form& form) {
  if (holds<std::int32_t>(name, array) && is_on_host(name, array)) {
    for (const std::int32_t value : host<std::int32_t>(name, array, form).span()) {
      if (value < 0) refuse(name, " holds ", value, ", but must not be negative");
    }
  }
  return input<Word>(name, array, form);
}

void Call::refuse_dtype(const char* name, nb::handle array, const char* wanted) {
  const std::string found = describe(imported(name, array, false).array.dtype());
  throw nb::type_error(
      detail::concat(op_, ": ", name, " is ", found, ", but must be ", wanted).c_str());
}

void Call::require_form(const char* name, const Shape& shape, const Form& form) const {
  const auto refuse_shape = [&](const auto&... due) {
    refuse(name, " has the shape ", describe(shape), ", but must have ", due...);
  };
  if (form.shape && shape != *form.shape) refuse_shape(describe(*form.shape));
  if (shape.size() >= form.least_rank && shape.size() <= form.most_rank) return;
  if (form.most_rank == SIZE_MAX) refuse_shape(form.least_rank, " or more axes");
  if (form.most_rank != form.least_rank)
    refuse_shape(form.least_rank, " to ", form.most_rank, " axes");
  refuse_shape(form.least_rank, form.least_rank == 1 ? " axis" : " axes");
}

void Call::require_place(const char* name, const Imported& array) {
  const Imported& first = held_[0].imported;
  if (array.device != first.device) {
    refuse(name, " is on ", describe_device(array.device), ", but ", first_name_, " is on ",
           describe_device(first.device));
  }
  if (array.device == kHost) return;
  if (!array.library.is(first.library)) {
    refuse(name, " and ", first_name_, " are of two libraries, each with its own streams; pass ",
           "one through the other's from_dlpack");
  }
  if (array.device != place().device) {
    refuse(name, " is on ", describe_device(array.device), ", but the context is on ",
           place().device == kHost ? std::string(to_string(place().context.backend()))
                                   : describe_device(place().device));
  }
}

void* Call::address(const char* name, nb::handle array, const Dtype& dtype, const Form& form,
                    Use use, Shape& shape) {
  const Imported& found = imported(name, array, use == Use::Written || use == Use::Changed);
  if (found.array.dtype() != dtype.own && found.array.dtype() != dtype.kin)
    refuse_dtype(name, array, dtype.name);
  shape.assign(found.array.shape_ptr(), found.array.shape_ptr() + found.array.ndim());
  require_form(name, shape, form);
  auto* const data = static_cast<std::byte*>(const_cast<void*>(found.array.data()));
  if (std::bit_cast<std::uintptr_t>(data) % found.array.itemsize() != 0 && found.array.size() != 0)
    refuse(name, " is not aligned for its type");
  if (use == Use::OnHost) {
    if (found.device != kHost)
      refuse(name, " is on ", describe_device(found.device), ", but must be on the CPU");
    return data;
  }
  require_place(name, found);
  const Context& context = place().context;
  if (found.device != kHost || context.backend() == Backend::Cpu) return data;

  const std::span host(data, found.array.nbytes());
  for (Staged& earlier : staged_) {
    if (use == Use::Read && earlier.use == Use::Read) continue;
    const std::span other = earlier.host;
    // The op decides whether it may work in place.
    if (other.data() == data && other.size() == host.size()) {
      if (use != earlier.use) earlier.use = Use::Changed;
      return earlier.device.data();
    }
    if (std::less()(std::max(data, other.data()),
                    std::min(data + host.size(), other.data() + other.size()))) {
      refuse(name, " overlaps another argument");
    }
  }
  staged_.push_back({host, context.allocate<std::byte>(host.size()), use});
  return staged_.back().device.data();
}

nb::handle Call::next_result(const Shape& shape, const char* dtype) {
  if (out_.is_none())
    return results_.emplace_back(
        new_array(held_.empty() ? nb::handle() : held_[0].object, shape, dtype));
  const nb::tuple given =
      nb::isinstance<nb::tuple>(out_) ? nb::borrow<nb::tuple>(out_) : nb::make_tuple(out_);
  if (results_.size() == given.size()) refuse("out has too few arrays for the results");
  return results_.emplace_back(given[results_.size()]);
}

View<std::byte> Call::borrow(const detail::StreamState& stream, std::size_t bytes) {
  const Imported& first = held_[0].imported;
  if (bytes <= SpareScratch::kBytes && !stream.is_capturing()) {
    const View<std::byte> spare = spare_.take(place().context, first.device, stream.handle);
    if (!spare.empty()) return spare;
  }
  // The library's allocator keeps to the order of its stream, and works while a graph is captured.
  const GilTaken gil;
  const nb::handle scratch = scratch_.emplace_back(new_scratch(held_[0].object, bytes));
  return View<std::byte>(static_cast<std::byte*>(address_of(scratch, first)), bytes);
}

Stream Call::open_stream() {
  if (!is_on_gpu()) return place().context.create_stream();
  Stream stream = place().context.wrap_stream(current_stream(held_[0].imported));
  detail::StreamState& state = detail::Access::state(stream);
  state.borrow = [this, &state](std::size_t bytes) { return borrow(state, bytes); };
  return stream;
}

nb::object Call::results_of(const std::function<void(Stream&)>& queue) {
  const std::size_t given = nb::isinstance<nb::tuple>(out_) ? nb::len(out_) : 1;
  const bool has_out = !out_.is_none();
  if (has_out && given != results_.size())
    refuse("out has ", given, " arrays, but there are ", results_.size(), " results");
  {
    Stream opened = open_stream();
    const GilReleased released;
    // Its end may wait, so that too comes before the GIL is taken back.
    Stream stream = std::move(opened);
    for (Staged& each : staged_) {
      // Past a count, a given result keeps what it had.
      if (each.use != Use::Written || has_out) stream.upload(each.host, each.device.view());
    }
    queue(stream);
    for (Staged& each : staged_) {
      if (each.use != Use::Read) stream.download(each.device.view(), each.host);
    }
    if (!is_on_gpu()) stream.synchronize();
  }
  if (results_.size() < 2) return results_.empty() ? nb::none() : results_[0];
  nb::list all;
  for (const nb::object& result : results_) all.append(result);
  return nb::tuple(all);
}

}  // namespace myelin::python

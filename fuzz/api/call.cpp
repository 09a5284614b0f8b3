#include "call.hpp"

namespace myelin::fuzz {

bool is_refused(Session& session, const std::function<void()>& action) {
  try {
    action();
    return false;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::InvalidInput && error.kind() != Error::Kind::OutOfMemory)
      throw;
    session.log.back() += std::string(" -> ") + error.what();
    return true;
  }
}

Call::Call(Session& session, const char* op, std::initializer_list<std::size_t> sizes)
    : session_(session), queue_(session.next_queue()), on_host_(session.choices.one_in(4)) {
  std::string& line = session.log.back();
  line += std::string(" ") + op + (on_host_ ? " on host spans, " : " on a stream, ");
  line += to_string(context().backend());
  for (const std::size_t size : sizes) {
    line += " " + std::to_string(size);
    // Beside a size of 0 it asks for nothing, but may still pass a limit.
    may_refuse_ |= size > kMostElements;
  }
  if (!on_host_ && queue_->moved_from) must_refuse("a stream that was moved from");
}

Region Call::use(Region region, std::size_t size, std::size_t needed, std::size_t element_bytes,
                 const char* flaw, bool written) {
  if (size < needed) must_refuse("a short argument");
  if (on_host_ || needed == 0 || size < needed) return {};
  if (flaw != nullptr) must_refuse(flaw);
  region.bytes = needed * element_bytes;
  if (region.overlaps(queue_->lent)) must_refuse("an argument in the workspace");
  for (const Use& other : uses_) {
    if ((written || other.written) && region.overlaps(other.region))
      must_refuse("an output that overlaps another argument");
  }
  uses_.push_back({region, written});
  return region;
}

void Call::uses_workspace(std::size_t bytes) {
  spoils_workspace_ = !on_host_ && queue_->lent.bytes != 0;
  may_refuse_ |= spoils_workspace_ && queue_->lent.bytes < bytes;
}

bool Call::run(const std::function<void()>& on_stream, const std::function<void()>& on_host) {
  // That form has a stream of its own, and may read weights that this one is still making.
  if (on_host_) session_.settle();
  if (is_refused(session_, on_host_ ? on_host : on_stream)) {
    require(refusal_ != nullptr || may_refuse_, "a valid call is accepted");
    return false;
  }
  if (refusal_ != nullptr) throw std::logic_error(std::string("a call took ") + refusal_);
  if (spoils_workspace_) {
    const Region& lent = queue_->lent;
    stream().upload({lent.model(), lent.bytes},
                    lent.block->bytes().subview(lent.offset, lent.bytes));
    stream().synchronize();
  }
  return true;
}

}  // namespace myelin::fuzz

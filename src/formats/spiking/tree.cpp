#include "formats/spiking/tree.hpp"

#include <algorithm>

#include "formats/binary.hpp"
#include "formats/error.hpp"

namespace myelin::formats {
namespace {

std::size_t number_bytes(EntryKind kind) {
  return kind == EntryKind::Float32 ? sizeof(float) : sizeof(double);
}

class TreeParser {
 public:
  explicit TreeParser(Source source) : cursor_(source), file_(source.name) {
    if (as_text(cursor_.take(kTreeMagic.size(), "magic")) != kTreeMagic) {
      throw FormatError(file_, "the helper that reads HDF5 is of another version of myelin");
    }
  }

  Entry next(std::size_t depth) {
    Entry entry{cursor_.read<EntryKind>("kind"), cursor_.read_string("name")};
    if (depth > kMaxTreeDepth || ++entries_ > kMaxTreeEntries || entry.kind > EntryKind::Failure) {
      cursor_.field().fail("this record cannot be here");
    }
    if (entry.kind == EntryKind::Failure) throw FormatError(file_, entry.name);
    if (entry.kind == EntryKind::Group) {
      for (std::size_t left = cursor_.read_count(1, "members"); left != 0; --left) {
        entry.children.push_back(next(depth + 1));
      }
    } else if (entry.kind != EntryKind::Other) {
      read_values(entry);
    }
    return entry;
  }

 private:
  void read_values(Entry& entry) {
    entry.shape = cursor_.read_sizes();
    const std::size_t count = element_count(entry.shape, cursor_.field());
    if (entry.kind != EntryKind::Text) {
      entry.numbers = cursor_.take(count * number_bytes(entry.kind), "values");
      return;
    }
    while (entry.texts.size() < count) entry.texts.push_back(cursor_.read_string("text"));
  }

  Cursor cursor_;
  std::string_view file_;
  std::size_t entries_ = 0;
};

}  // namespace

const Entry* Entry::find(std::string_view child) const {
  const auto found = std::ranges::find(children, child, &Entry::name);
  return found == children.end() ? nullptr : &*found;
}

std::size_t Entry::size() const { return numbers.size() / number_bytes(kind); }

double Entry::number(std::size_t index) const {
  const std::size_t offset = index * number_bytes(kind);
  return kind == EntryKind::Float32 ? load<float>(numbers, offset) : load<double>(numbers, offset);
}

Entry parse_tree(Source source) { return TreeParser(source).next(0); }

}  // namespace myelin::formats

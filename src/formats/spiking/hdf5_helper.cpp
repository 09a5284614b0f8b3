// The program lib/myelin/read_hdf5: a NIR file on standard input, and its tree on standard output.
//
// libhdf5 can crash, loop or exhaust memory on a damaged file, so it runs in this process of its
// own, under limits.
#include <hdf5.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <stdexcept>

#include "formats/binary.hpp"
#include "formats/input_file.hpp"
#include "formats/spiking/tree.hpp"
#include "formats/text.hpp"

namespace myelin::formats {
namespace {

constexpr std::size_t kMiB = std::size_t{1} << 20;
constexpr std::size_t kMostUnpackedBytes = 2048 * kMiB;
constexpr std::size_t kMostTexts = std::size_t{1} << 17;
constexpr std::size_t kLongestText = 4096;

/// Deflate packs at most 1032 bytes into one.
constexpr std::size_t kMostPacked = 1100;

std::size_t unpacked_limit(std::size_t file_bytes) {
  return std::min(kMostUnpackedBytes, kMiB + kMostPacked * file_bytes);
}

void lower_limit(int resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, most);
  // The soft limit's signal tells why a process ended, but it may be ignored.
  limit.rlim_max = std::min(limit.rlim_max, most + 1);
  setrlimit(resource, &limit);
}

void confine(std::size_t file_bytes) {
  lower_limit(RLIMIT_CPU, 5 + file_bytes / kMiB);
  lower_limit(RLIMIT_CORE, 0);
#ifndef __SANITIZE_ADDRESS__
  lower_limit(RLIMIT_DATA, 256 * kMiB + 3 * file_bytes + 3 * unpacked_limit(file_bytes));
  // So no other file can be opened, whatever this one points to.
  lower_limit(RLIMIT_NOFILE, 0);
#endif
}

[[noreturn]] void refuse(const std::string& path, const std::string& problem) {
  throw std::runtime_error(path.empty() ? problem : in_quotes(path) + ": " + problem);
}

/// What libhdf5 returned, unless that is its sign of failure.
template <class Result>
Result checked(Result result, const std::string& path) {
  if (result >= 0) return result;
  std::string cause;
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  refuse(path, "the file is damaged or cut short (HDF5 says: " + cause + ")");
}

class Handle {
 public:
  Handle(hid_t id, const std::string& path) : id_(checked(id, path)) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { H5Idec_ref(id_); }

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

void require_plain_storage(hid_t dataset, const std::string& path) {
  const Handle creation(H5Dget_create_plist(dataset), path);
  if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) != 0) {
    refuse(path, "its values are kept in another file, which is never read");
  }
  for (int i = checked(H5Pget_nfilters(creation), path); i-- > 0;) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter =
        H5Pget_filter2(creation, i, nullptr, nullptr, nullptr, name.size(), name.data(), nullptr);
    if (H5Zfilter_avail(checked(filter, path)) <= 0) {
      refuse(path, "its compression, " + in_quotes(name.data()) +
                       ", is not supported; save it with gzip or with none");
    }
  }
}

class TreeWriter {
 public:
  explicit TreeWriter(std::size_t file_bytes)
      : file_bytes_(file_bytes), bytes_left_(unpacked_limit(file_bytes)) {}

  Bytes write(hid_t file) && {
    write_group(file, "", "", 0);
    return std::move(tree_);
  }

 private:
  struct Link {
    std::string name;
    bool is_hard;
  };

  void begin(EntryKind kind, const std::string& name, const std::string& path) {
    if (++entries_ > kMaxTreeEntries) refuse("", "it has more than 65536 groups and datasets");
    spend(name.size(), path);
    append(tree_, kind);
    append_string(tree_, name);
  }

  void spend(std::size_t bytes, const std::string& path) {
    if (bytes > bytes_left_) {
      refuse(path, "the values pass the limit of 2 GiB, or of 1100 times the file's size");
    }
    bytes_left_ -= bytes;
  }

  static std::vector<Link> links_of(hid_t group, const std::string& path) {
    std::vector<Link> links;
    const auto keep = [](hid_t, const char* name, const H5L_info_t* link, void* kept) {
      auto& list = *static_cast<std::vector<Link>*>(kept);
      list.push_back({name, link->type == H5L_TYPE_HARD});
      return herr_t{list.size() > kMaxTreeEntries};
    };
    checked(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &links), path);
    return links;
  }

  void write_group(hid_t group, const std::string& name, const std::string& path,
                   std::size_t depth) {
    if (depth >= kMaxTreeDepth) refuse(path, "graphs are nested more than 16 deep, or in a loop");
    std::vector<Link> links = links_of(group, path);
    // The root holds a node, which holds "nodes", which holds nodes: odd depths are nodes.
    std::erase_if(links, [&](const Link& link) {
      return depth == 0 ? link.name != "node" : depth % 2 == 1 && link.name == "metadata";
    });
    begin(EntryKind::Group, name, path);
    append<std::uint64_t>(tree_, links.size());
    for (const Link& link : links) {
      const std::string inner = (path.empty() ? "" : path + '/') + link.name;
      if (!link.is_hard) refuse(inner, "it is a link, which is never followed");
      const Handle object(H5Oopen(group, link.name.c_str(), H5P_DEFAULT), inner);
      const H5I_type_t type = H5Iget_type(object);
      if (type == H5I_GROUP) {
        write_group(object, link.name, inner, depth + 1);
      } else if (type == H5I_DATASET) {
        write_dataset(object, link.name, inner);
      } else {
        begin(EntryKind::Other, link.name, inner);
      }
    }
  }

  static EntryKind kind_of(hid_t type, hid_t space) {
    const H5T_class_t type_class = H5Tget_class(type);
    if (H5Sget_simple_extent_type(space) == H5S_NULL) return EntryKind::Other;
    if (type_class == H5T_STRING) return EntryKind::Text;
    if (type_class != H5T_FLOAT && type_class != H5T_INTEGER) return EntryKind::Other;
    const std::size_t most_exact_bytes = type_class == H5T_FLOAT ? 4 : 2;
    return H5Tget_size(type) <= most_exact_bytes ? EntryKind::Float32 : EntryKind::Float64;
  }

  void write_dataset(hid_t dataset, const std::string& name, const std::string& path) {
    require_plain_storage(dataset, path);
    const Handle type(H5Dget_type(dataset), path);
    const Handle space(H5Dget_space(dataset), path);
    const EntryKind kind = kind_of(type, space);
    begin(kind, name, path);
    if (kind == EntryKind::Other) return;

    std::vector<hsize_t> sizes(checked(H5Sget_simple_extent_ndims(space), path));
    checked(H5Sget_simple_extent_dims(space, sizes.data(), nullptr), path);
    append<std::uint32_t>(tree_, sizes.size());
    std::size_t count = 1;
    for (const hsize_t size : sizes) {
      append<std::uint64_t>(tree_, size);
      count = std::min(count * std::min<std::size_t>(size, kMostUnpackedBytes), kMostUnpackedBytes);
    }
    if (count == 0) return;
    if (kind == EntryKind::Text) return write_texts(dataset, type, count, path);

    const hid_t wanted = kind == EntryKind::Float32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    const std::size_t start = tree_.size();
    spend(count * H5Tget_size(wanted), path);
    require_stored(dataset, count, H5Tget_size(type), path);
    tree_.resize(start + count * H5Tget_size(wanted));
    checked(H5Dread(dataset, wanted, H5S_ALL, H5S_ALL, H5P_DEFAULT, &tree_[start]), path);
  }

  /// libhdf5 would take memory for chunks that are not there, and fill them with zeros.
  void require_stored(hid_t dataset, std::size_t count, std::size_t value_bytes,
                      const std::string& path) const {
    const Handle creation(H5Dget_create_plist(dataset), path);
    std::array<hsize_t, H5S_MAX_RANK> chunk{};
    const int rank = H5Pget_chunk(creation, chunk.size(), chunk.data());
    double in_a_chunk = 1;
    for (int axis = 0; axis < rank; ++axis) in_a_chunk *= chunk.at(axis);
    const std::size_t stored = H5Dget_storage_size(dataset);
    if (stored > file_bytes_ ||
        std::max<double>(count, in_a_chunk) * value_bytes > kMostPacked * (stored + 1)) {
      refuse(path, "most of its values are not in the file; is it damaged?");
    }
  }

  void write_texts(hid_t dataset, hid_t type, std::size_t count, const std::string& path) {
    const std::size_t width = H5Tget_size(type);
    if (count > kMostTexts || width > kLongestText) refuse(path, "it holds too much text");
    const auto write_text = [&](std::string_view text) {
      if (text.size() > kLongestText) refuse(path, "it holds too much text");
      spend(text.size(), path);
      append_string(tree_, text);
    };
    spend(count * width, path);
    if (H5Tis_variable_str(type) > 0) {
      // The process ends soon, and frees them.
      std::vector<const char*> texts(std::max(count, count * width / sizeof(char*) + 1));
      auto* const into = static_cast<void*>(texts.data());
      checked(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, into), path);
      for (std::size_t i = 0; i < count; ++i) write_text(texts[i] != nullptr ? texts[i] : "");
      return;
    }
    std::string all(count * width, '\0');
    checked(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, all.data()), path);
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view padded = std::string_view(all).substr(i * width, width);
      write_text(padded.substr(0, padded.find('\0')));
    }
  }

  Bytes tree_;
  std::size_t file_bytes_;
  std::size_t bytes_left_;
  std::size_t entries_ = 0;
};

Bytes read_tree() {
  const InputFile input("/dev/stdin");
  const ByteView image = input.source().bytes;
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  H5PLset_loading_state(0);
  confine(image.size());

  const Handle access(H5Pcreate(H5P_FILE_ACCESS), "");
  checked(H5Pset_fapl_core(access, kMiB, false), "");
  checked(H5Pset_file_image(access, const_cast<std::byte*>(image.data()), image.size()), "");
  // An image needs a name that no file has.
  const Handle file(H5Fopen("/dev/null/image", H5F_ACC_RDONLY, access), "");
  return TreeWriter(image.size()).write(file);
}

Bytes tree_or_failure() {
  Bytes failure;
  append(failure, EntryKind::Failure);
  try {
    return read_tree();
  } catch (const std::bad_alloc&) {
    append_string(failure, "it needs more memory than a file of its size can; is it damaged?");
  } catch (const std::exception& error) {
    append_string(failure, error.what());
  }
  return failure;
}

}  // namespace
}  // namespace myelin::formats

// NOLINTNEXTLINE(bugprone-exception-escape): the caller takes any sudden end for a damaged file
int main() {
  using namespace myelin::formats;
  const Bytes tree = tree_or_failure();
  std::fwrite(kTreeMagic.data(), 1, kTreeMagic.size(), stdout);
  std::fwrite(tree.data(), 1, tree.size(), stdout);
  // libhdf5's own cleaning up is one more place for a damaged file to crash it.
  std::_Exit(std::fflush(stdout) == 0 && std::ferror(stdout) == 0 ? 0 : 1);
}

#include "backends/webgpu/shader_text.hpp"

#include <algorithm>
#include <sstream>

namespace myelin::webgpu {
namespace {

using Element = Array::Element;

std::string replaced(std::string text, std::string_view mark, std::string_view with) {
  for (std::size_t at = text.find(mark); at != std::string::npos;
       at = text.find(mark, at + with.size())) {
    text.replace(at, mark.size(), with);
  }
  return text;
}

// In these, NAME is the array, BINDING its binding, and TYPE the type of an element.

const char* word_reader(const Bindings::Shared& shared) {
  if (shared.use == Array::Use::Atomic)
    return "fn BINDING_word(w: u32) -> u32 { return atomicLoad(&BINDING[w]); }\n"
           "fn set_BINDING_word(w: u32, v: u32) { atomicStore(&BINDING[w], v); }\n";
  if (shared.quads) return "fn BINDING_word(w: u32) -> u32 { return BINDING[w / 4][w % 4]; }\n";
  if (shared.use == Array::Use::Read)
    return "fn BINDING_word(w: u32) -> u32 { return BINDING[w]; }\n";
  return "fn BINDING_word(w: u32) -> u32 { return BINDING[w]; }\n"
         "fn set_BINDING_word(w: u32, v: u32) { BINDING[w] = v; }\n";
}

constexpr const char* kWordReader =
    "fn NAME(i: u32) -> TYPE { return bitcast<TYPE>(BINDING_word(p.NAME_offset / 4 + i)); }\n";
constexpr const char* kWordWriter =
    "fn set_NAME(i: u32, v: TYPE) { set_BINDING_word(p.NAME_offset / 4 + i, bitcast<u32>(v)); }\n";
constexpr const char* kAdder =
    "fn add_to_NAME(i: u32, v: u32) { atomicAdd(&BINDING[p.NAME_offset / 4 + i], v); }\n";

constexpr const char* kQuadReader = R"(fn NAME4(i: u32) -> vec4<TYPE> {
  return bitcast<vec4<TYPE>>(BINDING[p.NAME_offset / 16 + i / 4]);
}
)";
constexpr const char* kQuadWriter = R"(fn set_NAME4(i: u32, v: vec4<TYPE>, end: u32) {
  let q = p.NAME_offset / 16 + i / 4;
  if (i + 4 <= end) {
    BINDING[q] = bitcast<vec4u>(v);
  } else if (i < end) {
    BINDING[q] = select(BINDING[q], bitcast<vec4u>(v), i + vec4u(0, 1, 2, 3) < vec4u(end));
  }
}
)";
constexpr const char* kFourWordReader = R"(fn NAME4(i: u32) -> vec4<TYPE> {
  return vec4(NAME(i), NAME(i + 1), NAME(i + 2), NAME(i + 3));
}
)";
constexpr const char* kFourWordWriter = R"(fn set_NAME4(i: u32, v: vec4<TYPE>, end: u32) {
  if (i < end) { set_NAME(i, v.x); }
  if (i + 1 < end) { set_NAME(i + 1, v.y); }
  if (i + 2 < end) { set_NAME(i + 2, v.z); }
  if (i + 3 < end) { set_NAME(i + 3, v.w); }
}
)";

constexpr const char* kByteReader = R"(fn NAME(i: u32) -> i32 {
  let at = p.NAME_offset + i;
  return bitcast<i32>(BINDING_word(at / 4) << (24 - at % 4 * 8)) >> 24;
}
)";
constexpr const char* kHalfReader = R"(fn NAME(i: u32) -> u32 {
  let at = p.NAME_offset / 2 + i;
  return (BINDING_word(at / 2) >> (at % 2 * 16)) & 0xFFFF;
}
)";
constexpr const char* kHalfWriter = R"(fn set_NAME(i: u32, v: u32) {
  let at = p.NAME_offset / 2 + i;
  atomicAnd(&BINDING[at / 2], ~(0xFFFFu << (at % 2 * 16)));
  atomicOr(&BINDING[at / 2], v << (at % 2 * 16));
}
)";

std::string accessors(const Array& array, const Bindings::Shared& shared) {
  const bool written = array.use != Array::Use::Read;
  std::string text = "fn has_NAME() -> bool { return p.NAME_bytes != 0; }\n";
  if (array.element == Element::SignedByte) return text + kByteReader;
  if (array.element == Element::Half) return text + kHalfReader + (written ? kHalfWriter : "");
  text += kWordReader;
  if (shared.quads) return text + kQuadReader + (written ? kQuadWriter : "");
  text += kFourWordReader;
  if (written) text += concat(kWordWriter, kFourWordWriter);
  return array.use == Array::Use::Atomic ? text + kAdder : text;
}

std::string declarations(const Launch& launch, const Bindings& bindings) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  for (const Value& constant : launch.constants)
    text << "const " << constant.name << " = " << constant.bits << "u;\n";

  text << "struct Parameters {\n";
  for (const Array& array : launch.arrays)
    text << array.name << "_offset: u32, " << array.name << "_bytes: u32,\n";
  for (const Value& value : launch.parameters)
    text << value.name << (value.is_float ? ": f32,\n" : ": u32,\n");
  if (!launch.table.empty())
    text << "table: array<vec4u, " << ceil_div(launch.table.size(), 4) << ">,\n";
  text << "}\n";

  for (std::size_t i = 0; i < bindings.list.size(); ++i) {
    const Bindings::Shared& shared = bindings.list[i];
    const char* element = shared.use == Array::Use::Atomic ? "atomic<u32>" : "u32";
    text << "@group(0) @binding(" << i << ") var<storage"
         << (shared.use == Array::Use::Read ? "" : ", read_write") << "> binding" << i << ": array<"
         << (shared.quads ? "vec4u" : element) << ">;\n"
         << replaced(word_reader(shared), "BINDING", concat("binding", i));
  }
  for (std::size_t i = 0; i < launch.arrays.size(); ++i) {
    const Array& array = launch.arrays[i];
    const std::uint32_t binding = bindings.places[i].binding;
    std::string own = replaced(accessors(array, bindings.list[binding]), "NAME", array.name);
    own = replaced(std::move(own), "TYPE", array.element == Element::Float ? "f32" : "u32");
    text << replaced(std::move(own), "BINDING", concat("binding", binding));
  }
  return text.str();
}

/// Adds a file once, after those on its "// Uses:" line.
void include(ShaderText& shader, const detail::ShaderFiles& files, const std::string& name,
             bool subgroups) {
  const std::string twin = name + ".subgroups.wgsl";
  const std::string path = subgroups && files.contains(twin) ? twin : name + ".wgsl";
  if (std::ranges::find(shader.files, path) != shader.files.end()) return;
  const auto found = files.find(path);
  if (found == files.end()) throw Stop{{Error::Kind::Launch, "there is no file wgsl/" + path}};
  shader.files.push_back(path);

  const std::string& text = found->second;
  constexpr std::string_view kMark = "// Uses:";
  if (const std::size_t mark = text.find(kMark); mark != std::string::npos) {
    const std::size_t first = mark + kMark.size();
    std::istringstream names(text.substr(first, text.find('\n', first) - first));
    for (std::string used; names >> used;) include(shader, files, used, subgroups);
  }
  shader.text += text;
}

}  // namespace

ShaderText shader_text(const detail::ShaderFiles& files, const Launch& launch,
                       const Bindings& bindings, const detail::ShaderTraits& traits) {
  const auto truth = [](const char* name, bool fact) {
    return concat("const ", name, fact ? " = true;\n" : " = false;\n");
  };
  ShaderText shader{declarations(launch, bindings) + truth("kFuses", traits.fuses) +
                    truth("kFlushes", traits.flushes) + truth("kCapsLoops", traits.caps_loops)};
  include(shader, files, launch.file, traits.subgroups);
  const bool has_twin = std::ranges::any_of(
      shader.files, [](const std::string& path) { return path.ends_with(".subgroups.wgsl"); });
  include(shader, files, "common/entry", has_twin);
  return shader;
}

}  // namespace myelin::webgpu

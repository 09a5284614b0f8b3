// Loads, stores and atomics. Each thread has 16 bytes of its own in the form's space, so a probe
// shows which bytes a form moves and what it makes of them, but nothing of how it is ordered.
#include <algorithm>

#include "patterns.hpp"
#include "probes.hpp"

namespace myelin::sim::hardware {
namespace {

using std::string;
using std::to_string;

constexpr const char* kEveryShape =
    "{{b,s,u}{8,16},{b,s,u,f}{32,64},v{2,4}.{{s,u}8,{b,s,u}16,{b,s,u,f}32},v2.{b,s,u,f}64}";
constexpr const char* kWordShapes = "{u8,u16,{b,s,u,f}32,{b,u}64,v2.{u32,f32,u64},v4.{b,u,f}32}";
constexpr const char* kPlainShapes = "{u16,u32,f32,u64,v2.{u32,f32,u64},v4.{u32,f32}}";
constexpr const char* kReductions =
    "{add.{u32,s32,u64},{min,max}.{s,u}{32,64},{inc,dec}.u32,{and,or,xor}.b{32,64}}";
constexpr const char* kExchanges = "{exch,cas}.b{32,64}";

/// Each choice of the first pattern, a dot, and each of the second.
struct Forms {
  const char* qualified;
  const char* shapes;
};

constexpr Forms kForms[] = {
    {"{ld{,.global,.global.nc,.shared,.local,.param,.const},st{,.global,.shared,.local}}",
     kEveryShape},
    {"{ld,st}.volatile{,.global,.shared}", kWordShapes},
    {"{ld.{relaxed,acquire},st.{relaxed,release}}.gpu{,.global}", kWordShapes},
    {"{ld.{relaxed,acquire},st.{relaxed,release}}.{cta{,.global,.shared},sys{,.global}}",
     "{b,u}{32,64}"},
    {"{ld{,.global}.{ca,cg,cs,lu,cv},ld.global.{ca,cg,cs}.nc,st{,.global}.{wb,cg,cs,wt}}",
     kPlainShapes},
    {"{ld.global{,.nc},st.global}.L1::{no_allocate,evict_first,evict_last}", kPlainShapes},
    {"ld.global{,.nc}{,.L1::no_allocate}.L2::{128B,256B}", kPlainShapes},
    {"{atom,red}{,.global,.shared,.cta,.global.cta,.relaxed.gpu{,.global}}", kReductions},
    {"atom{,.global,.shared,.cta,.global.cta,.relaxed.gpu{,.global}}", kExchanges},
    {"atom{,.global,.shared}", "cas.b16"},
    {"atom.{relaxed,acquire,release,acq_rel}.{cta{,.global,.shared},{gpu,sys}{,.global}}",
     "{add.{u32,s32,u64},inc.u32,{or,exch,cas}.b32,exch.b64}"},
    {"red.{relaxed,release}.{cta{,.global,.shared},{gpu,sys}{,.global}}",
     "{add.{u32,s32,u64},or.b32}"},
};

bool has(const string& name, const string& qualifier) {
  return (name + ".").find("." + qualifier + ".") != string::npos;
}

unsigned element_bits(const string& name) {
  return static_cast<unsigned>(std::stoul(name.substr(name.rfind('.') + 2)));
}

/// Sixteen bytes that hold %a2 and %a3 once `set_up` has run, and how to read them back.
struct Cell {
  string set_up;
  string address;
  string reader;
};

/// A generic form gets a global cell and a shared one.
std::vector<Cell> cells_of(const string& name) {
  if (has(name, "param")) return {{"", "[words]", ""}};
  if (has(name, "const")) return {{"", "[table]", ""}};
  if (has(name, "local")) {
    return {{".local .align 16 .b8 stack[16]; st.local.v2.u64 [stack], {%a2,%a3};", "[stack]",
             "ld.local.v2.u64 @, [stack];"}};
  }
  Cell global{"", "[%in+16]", "ld.global.v2.u64 @, [%in+16];"};
  Cell shared{"st.shared.v2.u64 [%own], {%a2,%a3};", "[%own]", "ld.shared.v2.u64 @, [%own];"};
  if (has(name, "global")) return {global};
  if (has(name, "shared")) return {shared};
  global.set_up += "cvta.global.u64 %w, %in;";
  global.address = "[%w+16]";
  shared.set_up += "cvt.u64.u32 %w, %own; cvta.shared.u64 %w, %w;";
  shared.address = "[%w]";
  return {global, shared};
}

string add_output(Probe& probe, unsigned bits) {
  probe.outputs.push_back({bits});
  return "%d" + to_string(probe.outputs.size() - 1);
}

/// One register, or a vector of those that `element` names.
template <class Element>
string data_of(const string& name, const Element& element) {
  const unsigned count = has(name, "v4") ? 4 : has(name, "v2") ? 2 : 1;
  string list = element(0);
  for (unsigned i = 1; i < count; ++i) list.append(",").append(element(i));
  return count == 1 ? list : "{" + list + "}";
}

/// What follows the mnemonic. Narrow loads go to 32-bit registers, which shows how they extend.
string operands_for(Probe& probe, const string& address) {
  const string& name = probe.name;
  const unsigned bits = element_bits(name);
  const string source = bits == 64 ? "%a" : bits == 16 && has(name, "cas") ? "%h" : "%x";
  if (name.starts_with("ld")) {
    return data_of(name, [&](unsigned) { return add_output(probe, std::max(bits, 32U)); }) + ", " +
           address;
  }
  if (name.starts_with("st")) {
    return address + ", " + data_of(name, [&](unsigned i) { return source + to_string(i); });
  }
  const string result = name.starts_with("atom") ? add_output(probe, bits) + ", " : "";
  return result + address + ", " + source + "0" + (has(name, "cas") ? ", " + source + "1" : "");
}

Probe probe_of(const string& name) {
  Probe probe{name, "", std::vector(4, Value{64})};
  // Without this, an atomic would seldom meet the value that it compares with.
  probe.body = "and.b64 %w, %a3, 3; setp.eq.u64 %p, %w, 3; @%p mov.b64 %a0, %a2;";
  probe.body += ".reg .b32 %x<4>; mov.b64 {%x0,%x2}, %a0; mov.b64 {%x1,%x3}, %a1;";
  probe.body += ".reg .b16 %h<2>; cvt.u16.u32 %h0, %x0; cvt.u16.u32 %h1, %x1;";
  for (const Cell& cell : cells_of(name)) {
    probe.body += cell.set_up + name + " " + operands_for(probe, cell.address) + ";";
    if (name.starts_with("ld")) continue;
    const string low = add_output(probe, 64);
    probe.body += replaced(cell.reader, '@', "{" + low + "," + add_output(probe, 64) + "}");
  }
  return probe;
}

}  // namespace

std::vector<Probe> memory_probes() {
  std::vector<Probe> probes;
  for (const Forms& forms : kForms) {
    for (const string& name : expand(string(forms.qualified) + "." + forms.shapes)) {
      probes.push_back(probe_of(name));
    }
  }
  return probes;
}

}  // namespace myelin::sim::hardware

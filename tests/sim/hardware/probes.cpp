// Which forms are probed, and the PTX that does it.
#include "probes.hpp"

#include <algorithm>
#include <set>

#include "patterns.hpp"
#include "sim/isa/forms.hpp"

namespace myelin::sim::hardware {
namespace {

using std::string;
using std::to_string;

/// Of these, the forms that are modelled and exact are probed.
struct Family {
  const char* pattern;
  std::size_t inputs;
};

constexpr Family kFamilies[] = {
    {"{add,sub,mul.lo,mul.hi,div,rem,min,max}.{s,u}{16,32,64}", 2},
    {"{add.sat.s32,sub.sat.s32,mul.wide.{s,u}{16,32},mul24.{lo,hi}.{s,u}32}", 2},
    {"{mad.{lo,hi}.{s,u}{16,32,64},mad.wide.{s,u}{16,32},sad.{s,u}32}", 3},
    {"{{neg,abs}.s{16,32,64},not.{pred,b16,b32,b64},cnot.b32}", 1},
    {"{{and,or,xor}.{pred,b16,b32,b64},shl.b{16,32,64},shr.{b,s,u}{16,32,64}}", 2},
    {"{{popc,clz,brev}.b{32,64},bfind{,.shiftamt}.{s,u}{32,64}}", 1},
    {"{bmsk.{clamp,wrap}.b32,szext.{clamp,wrap}.{s,u}32}", 2},
    {"{bfe.{s,u}{32,64},shf.{l,r}.{clamp,wrap}.b32,prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}}", 3},
    {"bfi.b{32,64}", 4},
    {"{dp4a,dp2a.lo,dp2a.hi}.{s,u}32.{s,u}32", 3},
    {"mov.{pred,{b,s,u}{16,32,64},f32,f64}", 1},
    {"{selp.{{b,s,u}{16,32,64},f32,f64},slct.u32.{s32,f32}}", 3},
    {"setp.{{eq,ne}.b,{eq,ne,lt,le,gt,ge}.{s,u}}{16,32,64}", 2},
    {"setp.{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}.{f32,ftz.f32,f64,f16}", 2},
    {"setp.lt.{and,or,xor}.{s32,f32}", 3},
    {"set.{eq,lt}.{u32,f32}.{s32,f32}", 2},
    {"testp.{finite,infinite,number,notanumber,normal,subnormal}.f{32,64}", 1},
    {"{add,sub,mul}.{rn,rz,rm,rp}.{f32,ftz.f32,sat.f32,f64}", 2},
    {"fma.{rn,rz,rm,rp}.{f32,ftz.f32,sat.f32,ftz.sat.f32,f64}", 3},
    {"div.{rn,rz,rm,rp}.{f32,ftz.f32,f64}", 2},
    {"{rcp,sqrt}.{rn,rz,rm,rp}.{f32,ftz.f32,f64}", 1},
    {"{abs,neg}.{f32,ftz.f32,f64,f16,f16x2,bf16,bf16x2}", 1},
    {"{{min,max}.{{,NaN.}{f32,ftz.f32,f16,f16x2,bf16,bf16x2},f64},copysign.f{32,64}}", 2},
    {"{add,sub,mul}.rn{,.ftz,.sat}.f16{,x2}", 2},
    {"fma.rn{{,.ftz,.sat,.relu}.f16,{,.relu}.bf16}{,x2}", 3},
    {"cvt.{s,u}{8,16,32,64}.{s,u}{8,16,32,64}", 1},
    {"cvt.sat.{{s,u}{8,16}.{s,u}32,{s,u}32.{s,u}64,u32.s32,s32.u32}", 1},
    {"cvt.{rn,rz,rm,rp}.f{16,32,64}.{s,u}{32,64}", 1},
    {"cvt.rn.f{16,32,64}.{s,u}{8,16}", 1},
    {"cvt.{rni,rzi,rmi,rpi}{.{s,u}{32,64}.f{32,64},.ftz.s32.f32,.s32.f16}", 1},
    {"cvt.{rni,rzi}.{s,u}{8,16}.f32", 1},
    {"cvt.{rni,rzi,rmi,rpi}.{f16.f16,f32.f32,ftz.f32.f32,f64.f64}", 1},
    {"cvt.{rn,rz,rm,rp}.{f16.f32,f16.f64,f32.f64,ftz.f32.f64}", 1},
    {"cvt.{f32.f16,f64.f16,f32.bf16,f64.f32,ftz.f64.f32,sat.f32.f32,ftz.f32.f32}", 1},
    {"cvt.{rn,rz}.{bf16,relu.bf16,relu.f16}.f32", 1},
    {"cvt.{rn,rz}{,.relu}.{f16x2,bf16x2}.f32", 2},
    {"cvt.{rni,rzi,rmi,rpi}.{ftz.{u32,s64,u64,s16,u16,s8,u8}.f32,{u32,s16,u16}.f16}", 1},
    {"cvt.{rni,rzi}{,.ftz}.sat.{s,u}8.f32", 1},
    {"cvt.{{rn,rz}.ftz.f16.f32,ftz.f32.f16,ftz.sat.f32.f32,rna.tf32.f32}", 1},
    {"cvt.pack.sat.{s,u}16.s32", 2},
    {"cvt.pack.sat.{s,u}{8,4,2}.s32.b32", 3},
    {"{mad24.{lo,hi}.{s,u}32,fns.b32,slct{,.ftz}.f32.{s32,f32}}", 3},
    {"setp.{lo,ls,hi,hs}.u{16,32,64}", 2},
    {"set.{eq,ne,lt,le,gt,ge}.{u32.u32,s32.s32,f16.f16,u32.f16x2,f16x2.f16x2}", 2},
};

/// `text` ends with the operand's type, since isa::Type does not tell f16 from bf16.
Value value_of(isa::Type type, std::string_view text) {
  using Kind = isa::Type::Kind;
  if (type.kind == Kind::Predicate) return {1};
  if (type.kind == Kind::Signed || type.kind == Kind::Unsigned) return {type.bits};
  if (text.ends_with("x2")) text.remove_suffix(2);
  if (text.ends_with(".bf16")) return {type.bits, 8, 7};
  if (text.ends_with(".f16")) return {type.bits, 5, 10};
  if (text.ends_with(".f32")) return {type.bits, 8, 23};
  if (text.ends_with(".f64")) return {type.bits, 11, 52};
  return {type.bits};
}

void add_family(std::vector<Probe>& probes, const Family& family) {
  for (const string& name : expand(family.pattern)) {
    const std::optional<isa::Form> form = isa::find_form(name, 1, family.inputs);
    if (!form || !form->exact) continue;
    const bool two_types = name.starts_with("cvt.") || name.starts_with("set.");
    const Value result =
        value_of(form->outputs[0], two_types ? name.substr(0, name.rfind('.')) : name);
    Probe probe{name, name + " %d0", {}, {result}};
    for (const isa::Type type : form->inputs) {
      probe.body += ", %a" + to_string(probe.inputs.size());
      probe.inputs.push_back(value_of(type, name));
    }
    probe.body += ";";
    probes.push_back(std::move(probe));
  }
}

/// Written by hand, on 32-bit operands. Each '#' stands for the name.
struct Written {
  const char* pattern;
  const char* body;
  std::size_t outputs = 1;
  std::size_t inputs = 4;
};

constexpr Written kWritten[] = {
    {"mma.sync.aligned.m16n8k32.row.col{,.satfinite}.s32.{s,u}8.{s,u}8.s32",
     "# {%d0,%d1,%d2,%d3}, {%a0,%a1,%a2,%a3}, {%a4,%a5}, {%a6,%a7,%a8,%a9};", 4, 10},
    {"mma.sync.aligned.m16n8k16.row.col.s32.{s,u}8.s8.s32",
     "# {%d0,%d1,%d2,%d3}, {%a0,%a1}, {%a2}, {%a3,%a4,%a5,%a6};", 4, 7},
    {"mma.sync.aligned.m8n8k16.row.col.s32.{s,u}8.s8.s32", "# {%d0,%d1}, {%a0}, {%a1}, {%a2,%a3};",
     2},
    {"lop3.b32",
     "# %d0, %a0, %a1, %a2, 0x96; # %d1, %a0, %a1, %a2, 0xca; # %d2, %a0, %a1, %a2, 0x1b;", 3},
    {"carries", "add.cc.u32 %d0, %a0, %a1; addc.cc.u32 %d1, %a2, %a3; addc.u32 %d2, 0, 0;", 3},
    {"borrows", "sub.cc.u32 %d0, %a0, %a1; subc.cc.u32 %d1, %a2, %a3; subc.u32 %d2, 0, 0;", 3},
    {"vectors", "mov.b64 %w, {%a0,%a1}; shr.u64 %w, %w, 7; mov.b64 {%d0,%d1}, %w;", 2},
    {"special_registers",
     "mov.u32 %d0, %tid.x; mov.u32 %d1, %ctaid.x; mov.u32 %d2, %ntid.x; mov.u32 %d3, %nctaid.x;"
     "mov.u32 %d4, %laneid; mov.u32 %d5, %lanemask_lt;",
     6},
    {"ld.param.{u8,u32}", "# %d0, [word+4];"},
    {"ld.param.u64", "# %w, [word]; mov.b64 {%d0,%d1}, %w;", 2},
    {"cvta.to.global.u64", "cvta.global.u64 %w, %in; # %w, %w; ld.global.u32 %d0, [%w+8];"},
    {"ld.global{,.nc}.{s8,u8,s16,u16,u32,f32}", "# %d0, [%in+8];"},
    {"ld.{volatile,relaxed.gpu,acquire.gpu}.global.u32", "# %d0, [%in+8];"},
    {"ld.global{,.nc}.u64", "# %w, [%in+8]; mov.b64 {%d0,%d1}, %w;", 2},
    {"ld.global{,.nc}.v2.{u32,f32}", "# {%d0,%d1}, [%in+8];", 2},
    {"ld.global{,.nc,.L1::no_allocate}.v4.{u32,f32}", "# {%d0,%d1,%d2,%d3}, [%in+16];", 4},
    {"ld.{global.nc,relaxed.gpu}.v2.u64",
     ".reg .b64 %v; # {%w,%v}, [%in+16]; mov.b64 {%d0,%d1}, %w; mov.b64 {%d2,%d3}, %v;", 4},
    {"ld.relaxed.gpu.v2.u32", "# {%d0,%d1}, [%in+8];", 2},
    {"ld.param.v2.u32", "# {%d0,%d1}, [word];", 2},
    {"ld.param.v2.u8", "# {%d0,%d1}, [word+2];", 2},
    {"ld.param.v4.u8", "# {%d0,%d1,%d2,%d3}, [word+4];", 4},
    {"ld.volatile.shared.u32", "$ # %d0, [%far+4];"},
    {"st.volatile.shared.u32", "# [%own], %a0; bar.sync 0; ld.shared.u32 %d0, [%far];"},
    {"st.volatile.global.u32", "# [%in], %a1; ld.volatile.global.u32 %d0, [%in];"},
    {"st.relaxed.gpu.v2.u32", "# [%in], {%a1,%a2}; ld.relaxed.gpu.v2.u32 {%d0,%d1}, [%in];", 2},
    {"st.relaxed.gpu.v2.u64",
     "mov.b64 %w, {%a1,%a2}; # [%in], {%w,%w}; ld.relaxed.gpu.v2.u32 {%d0,%d1}, [%in+8];", 2},
    {"st.global.v2.u64",
     ".reg .b64 %v; mov.b64 %w, {%a0,%a1}; mov.b64 %v, {%a2,%a3}; # [%out], {%w,%v};", 2},
    {"st.global.{u8,u16,u32,f32}", "# [%out+4], %a0;", 2},
    {"st.global.u64", "mov.b64 %w, {%a0,%a1}; # [%out+8], %w;", 2},
    {"st.global.v2.{u32,f32}", "# [%out+8], {%a0,%a1};", 2},
    {"st.global.v4.{u32,f32}", "# [%out], {%a0,%a1,%a2,%a3};", 2},
    {"ld.shared.{s8,u8,u16,u32,f32}", "$ # %d0, [%far+4];"},
    {"ld.shared.v2.{u32,f32}", "$ # {%d0,%d1}, [%far+8];", 2},
    {"ld.shared.v4.{u32,f32}", "$ # {%d0,%d1,%d2,%d3}, [%far];", 4},
    {"ldmatrix.sync.aligned.m8n8.x1{,.trans}.shared.b16", "$ # {%d0}, [%far];"},
    {"ldmatrix.sync.aligned.m8n8.x4{,.trans}.shared.b16", "$ # {%d0,%d1,%d2,%d3}, [%far];", 4},
    {"st.shared.{u8,u16,u32,f32}", "$ # [%own], %a3; bar.sync 0; ld.shared.u32 %d0, [%far];"},
    {"st.shared.v2.{u32,f32}",
     "$ # [%own], {%a3,%a2}; bar.sync 0; ld.shared.v2.u32 {%d0,%d1}, [%far];", 2},
    {"st.shared.v4.{u32,f32}",
     "$ # [%own], {%a3,%a2,%a1,%a0}; bar.sync 0; ld.shared.v4.u32 {%d0,%d1,%d2,%d3}, [%far];", 4},
    {"cp.async.{ca,cg}.shared.global",
     "# [%own], [%in+16], 16; cp.async.wait_all; bar.sync 0;"
     "ld.shared.v4.u32 {%d0,%d1,%d2,%d3}, [%far];",
     4},
    {"cp.async.commit_group",
     "$ cp.async.ca.shared.global [%own+8], [%in+8], 8; #; cp.async.wait_group 0; bar.sync 0;"
     "ld.shared.v4.u32 {%d0,%d1,%d2,%d3}, [%far];",
     4},
    {"cp.async.wait_group",
     "cp.async.ca.shared.global [%own], [%in+8], 8; cp.async.commit_group;"
     "cp.async.ca.shared.global [%own+8], [%in], 8; cp.async.commit_group;"
     "# 1; ld.shared.u32 %d0, [%own]; # 0; ld.shared.u32 %d1, [%own+8];",
     2},
    {"bar.sync", "st.shared.u32 [%own], %a0; # 0; ld.shared.u32 %d0, [%far];"},
    {"bar.warp.sync",
     "st.shared.u32 [%own], %a0; # -1; xor.b32 %r, %own, 16; ld.shared.u32 %d0, [%r];"},
    {"bar.red.popc.u32", "setp.lt.u32 %p, %a0, %a1; # %d0, 0, %p;"},
    {"bar.red.{and,or}.pred", "setp.eq.u32 %p, %a0, 7; # %p, 0, %p; selp.u32 %d0, 1, 0, %p;"},
    {"atom.shared.{{add,min,max,inc,dec}.u32,{min,max}.s32,{and,or,xor,exch}.b32}",
     "$ # %d0, [%own], %a1; ld.shared.u32 %d1, [%own];", 2},
    {"atom.shared.cas.b32", "$ # %d0, [%own], %a1, %a2; ld.shared.u32 %d1, [%own];", 2},
    {"atom.global.add.u32", "# %d0, [%in], %a1; ld.global.u32 %d1, [%in];", 2},
    {"shfl.sync.{up,down,bfly,idx}.b32",
     "and.b32 %r, %a1, 31; and.b32 %a2, %a2, 0x1f1f; # %d0|%p, %a0, %r, %a2, -1;"
     "selp.u32 %d1, 1, 0, %p; # %d2, %a0, %r, 31, -1; # %d3, %a0, 3, 0x1800, -1;",
     4},
    {"redux.sync.{{add,min,max}.{s,u}32,{and,or,xor}.b32}", "# %d0, %a0, -1;"},
    {"vote.{sync.ballot,ballot.sync}.b32", "setp.lt.u32 %p, %a0, %a1; # %d0, %p, -1;"},
    {"vote.sync.{all,any,uni}.pred",
     "setp.eq.u32 %p, %a0, 1; # %q, %p, -1; selp.u32 %d0, 1, 0, %q; # %q, !%p, -1; selp.u32 %d1, "
     "1, 0, %q;",
     2},
    {"match.any.sync.b32", "# %d0, %a0, -1;"},
    {"bra",
     "and.b32 %r, %a0, 7; mov.u32 %d0, %a1; AGAIN: mad.lo.s32 %d0, %d0, 3, %a2;"
     "sub.s32 %r, %r, 1; setp.ge.s32 %p, %r, 0; @%p # AGAIN;"},
    {"bra.uni",
     "mov.u32 %d0, %a0; mov.u32 %r, %ctaid.x; setp.lt.u32 %p, %r, 3; @%p # OVER; mov.u32 %d0, %a1; "
     "OVER:"},
    {"match.any.sync.b64", "mov.b64 %w, {%a0,%a1}; and.b64 %w, %w, 0x300000003; # %d0, %w, -1;"},
    {"match.all.sync.b32",
     "setp.eq.u32 %p, %a0, 1; selp.u32 %r, 5, 6, %p; # %d0|%p, %r, -1; selp.u32 %d1, 1, 0, %p;", 2},
    {"match.all.sync.b64",
     "setp.eq.u32 %p, %a0, 1; selp.u64 %w, 5, 0x100000005, %p; # %d0|%p, %w, -1;"
     "selp.u32 %d1, 1, 0, %p;",
     2},
    {"activemask.b32", "# %d0; setp.lt.u32 %p, %a0, %a1; @%p exit; # %d1;", 2},
    {"add.cc.{u32,s32}", "# %d0, %a0, %a1; addc.u32 %d1, 0, 0;", 2},
    {"sub.cc.{u32,s32}", "# %d0, %a0, %a1; subc.u32 %d1, 0, 0;", 2},
    {"addc{,.cc}.{u32,s32}", "add.cc.u32 %r, %a2, %a3; # %d0, %a0, %a1; addc.u32 %d1, 0, 0;", 2},
    {"subc{,.cc}.{u32,s32}", "sub.cc.u32 %r, %a2, %a3; # %d0, %a0, %a1; subc.u32 %d1, 0, 0;", 2},
    {"{mad.{lo,hi}.cc,madc.{lo,hi}{,.cc}}.u32",
     "add.cc.u32 %r, %a2, %a3; # %d0, %a0, %a1, %a2; addc.u32 %d1, 0, 0;", 2},
    {"{barrier{,.cta}.sync{,.aligned},bar.cta.sync}",
     "st.shared.u32 [%own], %a0; # 0; ld.shared.u32 %d0, [%far];"},
    {"barrier.red.popc.aligned.u32", "setp.lt.u32 %p, %a0, %a1; # %d0, 0, %p;"},
    // The odd warps wait for the even ones, which hold their %far.
    {"bar.arrive",
     "st.shared.u32 [%own], %a0; mov.u32 %d0, 0; and.b32 %r, %t, 32; setp.eq.u32 %p, %r, 0;"
     "@%p bra EVEN; bar.sync 1, 256; ld.shared.u32 %d0, [%far]; bra OVER; EVEN: # 1, 256; OVER:"},
    // These three show only that a card takes the form, and that it changes no value.
    {"{membar.{cta,gl,sys},fence{,.sc,.acq_rel}.{cta,gpu,sys}}",
     "st.global.u32 [%in], %a1; #; ld.global.u32 %d0, [%in];"},
    {"nanosleep.u32", "and.b32 %r, %a0, 63; # %r; mov.u32 %d0, %a1;"},
    {"prefetch{.L1,.L2,.global.{L1,L2,L2::evict_last,L2::evict_normal}}",
     "# [%in]; ld.global.u32 %d0, [%in];"},
    {"cvta.global.u64", "# %w, %in; ld.u32 %d0, [%w+8];"},
    {"cvta.shared.u64", "$ cvt.u64.u32 %w, %far; # %w, %w; ld.u32 %d0, [%w+4];"},
    {"cvta.to.shared.u64",
     "$ cvt.u64.u32 %w, %far; cvta.shared.u64 %w, %w; # %w, %w; ld.shared.u32 %d0, [%w+4];"},
    {"cvta.local.u64",
     ".local .align 4 .b8 stack[8]; mov.u64 %w, stack; st.local.u32 [%w+4], %a0; # %w, %w;"
     "ld.u32 %d0, [%w+4];"},
    {"cvta.to.local.u64",
     ".local .align 4 .b8 stack[8]; mov.u64 %w, stack; cvta.local.u64 %w, %w; st.u32 [%w+4], %a0;"
     "# %w, %w; ld.local.u32 %d0, [%w+4];"},
    {"isspacep.{global,shared,local}",
     "cvt.u64.u32 %w, %own; cvta.shared.u64 %w, %w; # %p, %w; selp.u32 %d0, 1, 0, %p;"
     "cvta.global.u64 %w, %in; # %p, %w; selp.u32 %d1, 1, 0, %p;",
     2},
    {"{call,call.uni}",
     ".param .b32 x; .param .b32 y; st.param.b32 [x], %a0; # (y), tripled, (x);"
     "ld.param.b32 %d0, [y];"},
    {"st.param.{b32,f32}",
     ".param .b32 x; .param .b32 y; # [x], %a0; call (y), tripled, (x); ld.param.b32 %d0, [y];"},
    {"ldmatrix.sync.aligned.m8n8.x2{,.trans}.shared.b16", "$ # {%d0,%d1}, [%far];", 2},
    {"mma.sync.aligned.m16n8k16.row.col.s32.{s,u}8.u8.s32",
     "# {%d0,%d1,%d2,%d3}, {%a0,%a1}, {%a2}, {%a3,%a4,%a5,%a6};", 4, 7},
    // What is not read of the source is filled with zeros.
    {"cp.async.{ca,cg}.shared.global.{L2::64B,L2::128B,L2::256B}",
     "$ and.b32 %r, %a0, 16; # [%own], [%in+16], 16, %r; cp.async.wait_all; bar.sync 0;"
     "ld.shared.v4.u32 {%d0,%d1,%d2,%d3}, [%far];",
     4},
    {"cp.async.wait_all",
     "cp.async.ca.shared.global [%own], [%in+8], 4; #; bar.sync 0; ld.shared.u32 %d0, [%far];"},
    {"{ret,exit}", "mov.u32 %d0, %a0; setp.lt.u32 %p, %a0, %a1; @%p #;"},
};

void add_written(std::vector<Probe>& probes, const Written& written) {
  // '$' fills shared memory: 16 bytes at %own. %far is those of a thread in another warp.
  const string body =
      replaced(written.body, '$', "st.shared.v4.u32 [%own], {%a0,%a1,%a2,%a3}; bar.sync 0;");
  for (const string& name : expand(written.pattern)) {
    const bool stores = name.starts_with("st.global");
    // Loads read the operands' words as they are, so those have all their bits drawn.
    const Value input{name.starts_with("ld.global") ? 64U : 32U};
    probes.push_back({name, replaced(body, '#', name), std::vector(written.inputs, input),
                      std::vector(written.outputs, Value{stores ? 64U : 32U}), stores});
  }
}

string register_type(Value value) {
  return value.bits == 1 ? ".pred" : ".b" + to_string(std::max(value.bits, 16U));
}

string load(Value value, std::size_t index) {
  const string name = "%a" + to_string(index);
  const string from = ", [%in+" + to_string(8 * index) + "];";
  const string declared = ".reg " + register_type(value) + " " + name + "; ";
  if (value.bits == 1)
    return declared + "ld.global.u32 %r" + from + "setp.ne.u32 " + name + ", %r, 0;\n";
  return declared + "ld.global" + register_type(value) + " " + name + from + "\n";
}

string store(Value value, std::size_t index) {
  const string name = "%d" + to_string(index);
  const string to = " [%out+" + to_string(8 * index) + "], ";
  if (value.bits == 1) return "selp.u32 %r, 1, 0, " + name + "; st.global.u32" + to + "%r;\n";
  return "st.global" + register_type(value) + to + name + ";\n";
}

string kernel_of(const Probe& probe) {
  string text = ".visible .entry " + kernel_name(probe) +
                R"((.param .u64 in, .param .u64 out, .param .u64 word,
.param .align 16 .b8 words[16]) {
.reg .b32 %t, %r, %own, %far; .reg .b64 %in, %out, %w; .reg .pred %p, %q;
ld.param.u64 %in, [in]; cvta.to.global.u64 %in, %in;
ld.param.u64 %out, [out]; cvta.to.global.u64 %out, %out;
mov.u32 %t, %tid.x; mov.u32 %r, %ctaid.x;
)";
  text += "mad.lo.u32 %r, %r, " + to_string(kThreads) + ", %t;\n";
  text += "mad.wide.u32 %in, %r, " + to_string(8 * probe.inputs.size()) + ", %in;\n";
  text += "mad.wide.u32 %out, %r, " + to_string(8 * probe.outputs.size()) + ", %out;\n";
  if (probe.body.find("%own") != string::npos) {
    text += ".shared .align 32 .b8 tile[" + to_string(16 * kThreads) + "]; mov.u32 %r, tile;\n";
    text += "mad.lo.u32 %own, %t, 16, %r; xor.b32 %far, %t, 37; mad.lo.u32 %far, %far, 16, %r;\n";
  }
  for (std::size_t i = 0; i < probe.inputs.size(); ++i) text += load(probe.inputs[i], i);
  string stores;
  for (std::size_t i = 0; i < probe.outputs.size() && !probe.stores; ++i) {
    text += ".reg " + register_type(probe.outputs[i]) + " %d" + to_string(i) + ";\n";
    stores += store(probe.outputs[i], i);
  }
  return text + probe.body + "\n" + stores + "ret;\n}\n";
}

}  // namespace

std::vector<Probe> all_probes() {
  std::vector<Probe> probes;
  for (const Written& written : kWritten) add_written(probes, written);
  for (const Family& family : kFamilies) add_family(probes, family);
  std::set<string> names;
  for (const Probe& probe : probes) names.insert(probe.name);
  for (Probe& probe : memory_probes()) {
    if (names.insert(probe.name).second) probes.push_back(std::move(probe));
  }
  return probes;
}

string kernel_name(const Probe& probe) {
  return "probe_" + replaced(replaced(probe.name, '.', "_"), ':', "_");
}

string module_of(std::span<const Probe> probes) {
  string text = R"(.version 8.0
.target sm_80
.address_size 64
.const .align 16 .b64 table[2] = {0xfedcba9876543281, 0x8192a3b4c5d6e7f8};
.func (.param .b32 result) tripled(.param .b32 value) {
.reg .b32 %v; ld.param.b32 %v, [value]; mul.lo.u32 %v, %v, 3; st.param.b32 [result], %v; ret;
}
)";
  for (const Probe& probe : probes) text += kernel_of(probe);
  return text;
}

}  // namespace myelin::sim::hardware

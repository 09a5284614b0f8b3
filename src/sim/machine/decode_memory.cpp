// Decodes loads, stores, atomics, fences and asynchronous copies.
#include <map>

#include "sim/machine/decoder.hpp"

namespace myelin::sim {
namespace {

using Code = Op::Code;
using ptx::Space;

void take_order_and_scope(Decoding& d, Order otherwise) {
  using enum Order;
  d.op.order = d.choose<Order>({{"weak", Weak},
                                {"volatile", Volatile},
                                {"relaxed", Relaxed},
                                {"acquire", Acquire},
                                {"release", Release},
                                {"acq_rel", AcquireRelease},
                                {"sc", AcquireRelease}})
                   .value_or(otherwise);
  if (d.take_any({"cta", "gpu", "gl", "sys"}) == "cta") d.op.scope = Scope::Block;
}

/// There are no caches. Returns how many operands the hints add at the end.
std::size_t take_cache_hints(Decoding& d) {
  d.take_any({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  d.take_any({"L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last",
              "L1::no_allocate"});
  d.take_any({"L2::64B", "L2::128B", "L2::256B"});
  return d.take("L2::cache_hint") ? 1 : 0;
}

/// What ld and st share. Returns the type of an element.
isa::Type decode_transfer(Decoding& d, std::size_t address, std::size_t data) {
  const isa::Type type = d.take_type().second;
  d.op.bytes = type.bits / 8;
  d.op.is_signed = type.kind == isa::Type::Kind::Signed;
  d.op.space = d.take_space();
  take_order_and_scope(d, Order::Weak);
  require(d.operand_count() == 2 + take_cache_hints(d));
  const std::size_t count = d.choose<std::size_t>({{"v2", 2}, {"v4", 4}, {"v8", 8}}).value_or(1);
  require(parts_of(d.operand(data)).size() == count);
  d.op.offset = d.symbols.add_address(d.op, d.operand(address));
  return type;
}

void decode_load(Decoding& d) {
  d.take("nc");
  decode_transfer(d, 1, 0);
  d.add_outputs(0);
  const ptx::Operand& address = d.operand(1);
  const std::optional<Symbol> symbol = d.symbols.variable(address.name);
  const bool fixed = symbol && symbol->space == Space::Param && address.value < symbol->bytes &&
                     d.op.bytes * d.op.outputs.size() <= symbol->bytes - address.value;
  d.op.code = fixed ? Code::LoadParameter : Code::Load;
}

void decode_store(Decoding& d) {
  d.op.code = Code::Store;
  d.add_inputs(1, decode_transfer(d, 0, 1));
  require(d.op.space != Space::Param && d.op.space != Space::Const);
}

void decode_atomic(Decoding& d) {
  const auto [type_name, type] = d.take_type();
  const std::string_view operation =
      d.take_any({"add", "inc", "dec", "min", "max", "and", "or", "xor", "exch", "cas"});
  d.take("noftz");
  d.op.code = Code::Atomic;
  d.op.combine = isa::find_atomic(operation, type_name);
  d.op.bytes = type.bits / 8;
  d.op.space = d.take_space();
  take_order_and_scope(d, Order::Relaxed);
  const std::size_t address = d.opcode() == "atom" ? 1 : 0;
  const std::size_t values = operation == "cas" ? 2 : 1;
  require(d.op.combine != nullptr &&
          d.operand_count() == address + 1 + values + take_cache_hints(d));
  if (address == 1) d.symbols.add_output(d.op, d.operand(0));
  d.op.offset = d.symbols.add_address(d.op, d.operand(address));
  for (std::size_t i = 1; i <= values; ++i) d.symbols.add_input(d.op, d.operand(address + i), type);
}

void decode_load_matrix(Decoding& d) {
  require(d.take("sync") && d.take("aligned") && d.take("m8n8") && d.take("b16"));
  d.op.code = Code::LoadMatrix;
  d.op.aligned = true;
  d.op.transposed = d.take("trans");
  d.op.space = d.take_space();
  d.add_outputs(0);
  require(d.choose<std::size_t>({{"x1", 1}, {"x2", 2}, {"x4", 4}}) == d.op.outputs.size());
  d.op.offset = d.symbols.add_address(d.op, d.operand(1));
}

std::uint32_t literal(const Decoding& d, std::size_t index) {
  require(d.operand(index).kind == ptx::Operand::Kind::Integer);
  return static_cast<std::uint32_t>(d.operand(index).value);
}

void decode_async_copy(Decoding& d) {
  require(!d.take_any({"shared", "shared::cta"}).empty() && d.take("global"));
  const std::size_t operands = d.operand_count() - take_cache_hints(d);
  d.op.code = Code::AsyncCopy;
  d.op.space = Space::Global;
  d.op.bytes = literal(d, 2);
  require(operands <= 4 && (d.op.bytes == 4 || d.op.bytes == 8 || d.op.bytes == 16));
  d.op.offset = d.symbols.add_address(d.op, d.operand(1));
  d.op.destination_offset = d.symbols.add_address(d.op, d.operand(0));
  const ptx::Operand& size = d.operand(operands - 1);
  d.symbols.add_input(d.op, size);
  for (const ptx::Variable& variable : d.symbols.function().variables) {
    if (variable.name == size.name && variable.type == "pred") d.op.ignores_source = true;
  }
}

void decode_async(Decoding& d) {
  require(d.take("async"));
  if (d.take("commit_group")) {
    d.op.code = Code::AsyncCommit;
  } else if (d.take("wait_all")) {
    d.op.code = Code::AsyncWaitAll;
  } else if (d.take("wait_group")) {
    d.op.code = Code::AsyncWait;
    d.op.detail = literal(d, 0);
  } else {
    decode_async_copy(d);
  }
}

void decode_fence(Decoding& d) {
  d.op.code = Code::Fence;
  take_order_and_scope(d, Order::AcquireRelease);
}

void decode_prefetch(Decoding& d) {
  d.op.code = Code::Hint;
  d.take_space();
  d.take_any({"L1", "L2", "L2::evict_last", "L2::evict_normal"});
}

}  // namespace

bool decode_memory(Decoding& decoding) {
  // Never destroyed, since a program may launch a kernel from a static destructor.
  static const auto& decoders = *new std::map<std::string_view, void (*)(Decoding&)>{
      {"ld", decode_load},           {"ldu", decode_load},
      {"st", decode_store},          {"atom", decode_atomic},
      {"red", decode_atomic},        {"ldmatrix", decode_load_matrix},
      {"cp", decode_async},          {"membar", decode_fence},
      {"fence", decode_fence},       {"prefetch", decode_prefetch},
      {"prefetchu", decode_prefetch}};
  const auto found = decoders.find(decoding.opcode());
  if (found == decoders.end()) return false;
  found->second(decoding);
  return true;
}

}  // namespace myelin::sim

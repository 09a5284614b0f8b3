// Rows of spikes, and the stamped halves in which a recurrent layer's blocks exchange them.
#include "bits/spikes.hpp"

#include "bits/packing.hpp"
#include "proofs/spiking/topics.hpp"
#include "proofs/words.hpp"

namespace myelin::proofs {
namespace {

constexpr int kWordBits = Word::kBits;

z3::expr spike_in(const z3::expr& word, const z3::expr& neuron) {
  return bits::spike_in(Word(word), Word(neuron)).value();
}

z3::expr word_with(const z3::expr& neuron) { return bits::spike_word(Word(neuron)).value(); }

z3::expr stamped(const z3::expr& word, const z3::expr& half, const z3::expr& tick) {
  return bits::stamped_half(Word(word), Word(half), Word(tick)).value();
}

void position(Statement& s) {
  const z3::expr neuron = s.bits("neuron", kWordBits);
  const z3::expr word = s.bits("word", kWordBits);
  s.claim(word_with(neuron) == z3::udiv(neuron, kWordBits));
  for (int bit = 0; bit < kWordBits; ++bit) {
    s.claim(z3::implies(z3::urem(neuron, kWordBits) == bit,
                        spike_in(word, neuron) == z3::zext(word.extract(bit, bit), kWordBits - 1)));
  }
}

void no_overlap(Statement& s) {
  const z3::expr neuron = s.bits("neuron", kWordBits);
  const z3::expr other = s.bits("other", kWordBits);
  s.assume(other != neuron && word_with(other) == word_with(neuron));
  const z3::expr alone = z3::shl(s.context().bv_val(1, kWordBits), z3::urem(neuron, kWordBits));
  s.claim(spike_in(alone, neuron) == 1 && spike_in(alone, other) == 0);
}

void as_packed(Statement& s) {
  const z3::expr bytes = s.bits("bytes", kWordBits);
  const z3::expr quad = s.below("quad", kWordBits / 4);
  const z3::expr word = bits::pack_four_bits(Word(bytes), Word(quad)).value();
  for (int i = 0; i < 4; ++i) {
    s.claim((spike_in(word, 4 * quad + i) == 1) == (bytes.extract(8 * i + 7, 8 * i) != 0));
  }
}

void last_word(Statement& s) {
  const z3::expr neurons = s.bits("neurons", kWordBits);
  const z3::expr place = s.bits("place", kWordBits);
  const z3::expr last = z3::udiv(neurons - 1, kWordBits);
  s.assume(neurons != 0 && z3::udiv(place, kWordBits) == last);
  const z3::expr mask = bits::first_spikes(Word(neurons - last * kWordBits)).value();
  s.claim((spike_in(mask, place) == 1) == z3::ult(place, neurons));
}

void round_trip(Statement& s) {
  const z3::expr word = s.bits("word", kWordBits);
  const z3::expr tick = s.bits("tick", kWordBits);
  const auto half = [&](int which) {
    return Word(stamped(word, s.context().bv_val(which, kWordBits), tick));
  };
  s.claim(bits::joined_halves(half(0), half(1)).value() == word);
}

void freshness(Statement& s) {
  const z3::expr written = s.bits("written", kWordBits);
  const z3::expr awaited = s.bits("awaited", kWordBits);
  const Word half(stamped(s.bits("word", kWordBits), s.below("half", 2), written));
  s.claim((bits::stamp_mismatch(half, Word(awaited)).value() == 0) ==
          (z3::urem(awaited - written, 65536) == 0));
}

}  // namespace

Proofs spike_proofs() {
  return {
      {"spikes.position", "neuron i is bit i % 32 of word i / 32", position, {5, 4}},
      {"spikes.no_overlap", "no two neurons share a bit", no_overlap, {31, 15}},
      {"spikes.as_packed", "a packed element is read back as its spike", as_packed, {31, 15}},
      {"spikes.last_word",
       "the mask of a row's last word keeps its neurons, and no bit past them",
       last_word,
       {32, 33}},
      {"stamps.round_trip",
       "joining a word's stamped halves gives it back, whatever the tick",
       round_trip,
       {4, 3}},
      {"stamps.freshness",
       "a half passes for a tick just if its own is equal modulo 2^16, whatever its spikes",
       freshness,
       {0xFFFF, 0x1FFFF}},
  };
}

}  // namespace myelin::proofs

// Divergence, collectives, barriers, calls and the schedule.
#include <set>

#include "rig.hpp"
#include "support/catch.hpp"

namespace myelin::sim::test {

using enum Report::Kind;

TEST_CASE("lanes part at branches and come together again") {
  check_words({R"(mov.u32 %r1, 0;
    LOOP: setp.ge.u32 %p0, %r1, %t; @%p0 bra DONE;
    add.u32 %r1, %r1, 1; add.u32 %r0, %r0, %r1; bra LOOP;
    DONE: activemask.b32 %r2; popc.b32 %r2, %r2; mad.lo.u32 %r0, %r2, 1000, %r0;)",
               40},
              [](unsigned t) { return t * (t + 1) / 2 + (t < 32 ? 32000 : 8000); });
  check_words({R"(LIST: .branchtargets A, B; and.b32 %r1, %t, 1; brx.idx %r1, LIST;
    A: add.u32 %r0, %r0, 5; B: add.u32 %r0, %r0, 2;)"},
              [](unsigned t) { return t % 2 == 0 ? 7 : 2; });
}

TEST_CASE("special registers") {
  const auto reads = [](const std::string& name) { return Job{"mov.u32 %r0, " + name + ";", 64}; };
  check_words(reads("%lanemask_lt"), [](unsigned t) { return (1U << t % 32) - 1; });
  check_words(reads("%lanemask_le"), [](unsigned t) { return (2U << t % 32) - 1; });
  check_words(reads("%lanemask_ge"), [](unsigned t) { return 0 - (1U << t % 32); });
  check_words(reads("%lanemask_gt"), [](unsigned t) { return 0 - (2U << t % 32); });
  check_words(reads("%warpid"), [](unsigned t) { return t / 32; });
  check_words({.body = R"(mov.u32 %r1, %tid.y; mov.u32 %r2, %tid.z; mov.u32 %r3, %laneid;
    mad.lo.u32 %r0, %r2, 3, %r1; mad.lo.u32 %r0, %r0, 5, %t;
    mad.wide.u32 %mine, %r0, 4, %out; mad.lo.u32 %r0, %r1, 100, %r3;)",
               .threads = 60,
               .block = Dim3{5, 3, 4}},
              [](unsigned i) { return i / 5 % 3 * 100 + i % 32; });
}

TEST_CASE("a register that a loop carries keeps its slot") {
  // %r1 is last read before %r3 is first written, but is needed again on the next lap.
  check_words({R"(mov.u32 %r1, 3; mov.u32 %r2, 0;
    LOOP: add.u32 %r0, %r0, %r1; mov.u32 %r3, 1; mov.u32 %r4, 0; mov.u32 %r5, 0;
    add.u32 %r2, %r2, %r3; add.u32 %r2, %r2, %r4; add.u32 %r2, %r2, %r5;
    setp.lt.u32 %p0, %r2, 4; @%p0 bra LOOP;)"},
              [](unsigned) { return 12; });
}

TEST_CASE("shuffles, votes, matches and reductions") {
  check_words({"shfl.sync.up.b32 %r0|%p0, %t, 3, 0x1800, -1; @!%p0 add.u32 %r0, %r0, 100;"},
              [](unsigned t) { return t % 8 >= 3 ? t - 3 : t + 100; });
  check_words({"shfl.sync.down.b32 %r0, %t, 5, 0x101f, -1;"},
              [](unsigned t) { return t % 16 < 11 ? t + 5 : t; });
  check_words({"shfl.sync.bfly.b32 %r0, %t, 9, 31, -1;"}, [](unsigned t) { return t ^ 9; });
  check_words({"shfl.sync.idx.b32 %r0, %t, 6, 0x1c1f, -1;"},
              [](unsigned t) { return t / 4 * 4 + 2; });
  check_words({"setp.lt.u32 %p0, %t, 4; vote.sync.ballot.b32 %r0, !%p0, -1;", 12},
              [](unsigned) { return 0xff0; });
  check_words({R"(setp.lt.u32 %p0, %t, 40; vote.sync.all.pred %p1, %p0, -1;
    vote.sync.any.pred %p2, %p0, -1; vote.sync.uni.pred %p3, %p0, -1;
    @%p1 add.u32 %r0, %r0, 1; @%p2 add.u32 %r0, %r0, 2; @%p3 add.u32 %r0, %r0, 4;)",
               96},
              [](unsigned t) { return Words{7, 2, 4}[t / 32]; });
  check_words({"and.b32 %r1, %t, 3; match.any.sync.b32 %r0, %r1, -1;"},
              [](unsigned t) { return 0x11111111U << t % 4; });
  check_words({"min.u32 %r1, %t, 32; match.all.sync.b32 %r0|%p0, %r1, -1;", 64},
              [](unsigned t) { return t < 32 ? 0 : ~0U; });
  check_words({R"(setp.lt.u32 %p0, %t, 16; selp.b32 %r1, 0xffff, 0xffff0000, %p0;
    redux.sync.add.u32 %r0, %t, %r1;)"},
              [](unsigned t) { return t < 16 ? 120 : 376; });
}

TEST_CASE("a collective waits for its lanes, wherever they meet it") {
  check_words({R"(setp.lt.u32 %p0, %t, 16; @%p0 bra LOW;
    shfl.sync.bfly.b32 %r0, %t, 16, 31, -1; bra DONE;
    LOW: add.u32 %r1, %t, 100; shfl.sync.bfly.b32 %r0, %r1, 16, 31, -1; DONE:)"},
              [](unsigned t) { return t < 16 ? t + 16 : t + 84; });
}

TEST_CASE("wrong member masks are reported") {
  check_report({"vote.sync.ballot.b32 %r0, %p0, 0xffff;"}, WrongMask, "lane 16", Outcome::Fault);
  check_report({"setp.lt.u32 %p0, %t, 16; @%p0 bar.warp.sync -1; bar.sync 0;"}, WrongMask,
               "bar.warp.sync", Outcome::Fault);
  const std::string reads_absent_lane = "shfl.sync.down.b32 %r1, %t, 1, 31, 0xff;";
  check_report({reads_absent_lane + "mov.u32 %r0, %r1;", 8}, WrongMask, "took no part",
               Outcome::Ok);
  check_words({reads_absent_lane + "setp.lt.u32 %p0, %t, 7; selp.u32 %r0, %r1, 8, %p0;", 8},
              [](unsigned t) { return t + 1; });
}

TEST_CASE("barriers order warps, reduce predicates and do not wait for threads that left") {
  check_words({R"(setp.ge.u32 %p0, %t, 70; @%p0 exit; st.global.u32 [%mine], %t; bar.sync 0;
    sub.u32 %r1, 69, %t; mad.wide.u32 %d0, %r1, 4, %out; ld.global.u32 %r0, [%d0]; bar.sync 0;)",
               128},
              [](unsigned t) { return t < 70 ? 69 - t : 0; });
  // The store lies later in the text than the barrier, but not behind it.
  check_words({R"(setp.ge.u32 %p0, %t, 40; @%p0 bra EARLY; bar.sync 0; bra DONE;
    EARLY: st.global.u32 [%mine], 1; exit; DONE:)",
               64},
              [](unsigned t) { return t < 40 ? 0 : 1; });
  check_words({R"(setp.lt.u32 %p0, %t, 50; bar.red.popc.u32 %r0, 0, !%p0;
    bar.red.and.pred %p1, 0, %p0; bar.red.or.pred %p2, 0, %p0;
    @%p1 add.u32 %r0, %r0, 100; @%p2 add.u32 %r0, %r0, 1000;)",
               70},
              [](unsigned) { return 1020; });
  check_words({R"(setp.lt.u32 %p0, %t, 32; @%p0 bra WAIT;
    st.global.u32 [%scratch], 9; bar.arrive 3, 64; exit;
    WAIT: bar.sync 3, 64; ld.global.u32 %r0, [%scratch];)",
               64},
              [](unsigned t) { return t < 32 ? 9 : 0; });
}

TEST_CASE("divergent barriers are reported") {
  const std::string two = "@%p0 bra ELSE; bar.sync 0; bra DONE; ELSE: bar.sync 0; DONE:";
  check_report({"setp.lt.u32 %p0, %t, 5;" + two}, DivergentBarrier, "different", Outcome::Ok);
  check_report({"setp.lt.u32 %p0, %t, 32;" + two, 64}, DivergentBarrier, "different", Outcome::Ok);
  check_report({"setp.lt.u32 %p0, %t, 32; @%p0 bra DONE; bar.sync 0; DONE:", 64}, DivergentBarrier,
               "went round", Outcome::Ok);
}

TEST_CASE("lanes that spin let the others of their warp, and of other blocks, go on") {
  check_words({R"(SPIN: atom.global.cas.b32 %r1, [lock], 0, 1; setp.ne.u32 %p0, %r1, 0;
    @%p0 bra SPIN; atom.global.exch.b32 %r1, [lock], 0; mov.u32 %r0, 1;)",
               64, 3, ".global .u32 lock;"},
              [](unsigned) { return 1; });
  // The others wait through a long loop that writes nothing, and that is no deadlock.
  check_words({R"(setp.eq.u32 %p0, %t, 31; @%p0 bra WORK;
    SPIN: ld.volatile.global.u32 %r0, [flag]; setp.eq.u32 %p1, %r0, 0; @%p1 bra SPIN; bra DONE;
    WORK: add.u32 %r0, %r0, 1; setp.lt.u32 %p1, %r0, 200000; @%p1 bra WORK;
    st.volatile.global.u32 [flag], %r0; DONE:)",
               64, 1, ".global .u32 flag;"},
              [](unsigned) { return 200000; });
}

TEST_CASE("launches that cannot end are reported") {
  check_report({"shr.u32 %r1, %t, 5; bar.sync %r1, 64;", 64}, Deadlock, "barrier", Outcome::Fault);
  check_report({R"(setp.ne.u32 %p0, %t, 0; @%p0 bra WAIT;
    SPIN: ld.volatile.global.u32 %r0, [%out]; setp.eq.u32 %p0, %r0, 0; @%p0 bra SPIN;
    WAIT: bar.sync 0;)",
                64, 100},
               Deadlock, "the rest of the grid", Outcome::Fault);
  Job counting{"LOOP: add.u32 %r0, %r0, 1; bra LOOP;"};
  counting.config.instruction_limit = 500000;
  check_report(counting, InstructionLimit, "500000", Outcome::Fault);
}

TEST_CASE("a cooperative launch has a zeroed workspace") {
  check_words({.body = R"(mov.u32 %r1, %envreg2; mov.u32 %r2, %envreg1; mov.b64 %d0, {%r1, %r2};
    red.release.gpu.add.u32 [%d0+4], 1;
    SPIN: ld.acquire.gpu.u32 %r0, [%d0+4]; setp.lt.u32 %p0, %r0, 256; @%p0 bra SPIN;)",
               .blocks = 8,
               .cooperative = true},
              [](unsigned) { return 256; });
}

TEST_CASE("a seed picks the schedule and replays it") {
  Job tickets{"atom.global.add.u32 %r0, [next], 1;", 64, 8, ".global .u32 next;"};
  std::set<Words> orders;
  for (tickets.config.seed = 0; tickets.config.seed < 4; ++tickets.config.seed) {
    CHECK(run(tickets).words == run(tickets).words);
    orders.insert(run(tickets).words);
  }
  CHECK(orders.size() == 4);
}

TEST_CASE("functions may recurse, and be called through pointers") {
  const std::string functions = R"(
    .func (.param .b32 sum) triangle(.param .b32 n) {
      .reg .b32 %n, %s; .reg .pred %p;
      ld.param.u32 %n, [n]; mov.u32 %s, 0; setp.eq.u32 %p, %n, 0; @%p bra END; sub.u32 %s, %n, 1;
      { .param .b32 a; .param .b32 r; st.param.b32 [a], %s; call (r), triangle, (a);
        ld.param.b32 %s, [r]; }
      END: add.u32 %s, %s, %n; st.param.b32 [sum], %s; ret;
    }
    .func (.param .b32 r) seven(.param .b32 n) { st.param.b32 [r], 7; ret; }
    .global .u64 table[2] = {triangle, seven};)";
  const std::string call = R"({ .param .b32 a; .param .b32 r; st.param.b32 [a], %r1;
    shape: .callprototype (.param .b32 _) _ (.param .b32 _);
    call (r), %d0, (a), shape; ld.param.b32 %r0, [r]; })";
  check_words({R"(and.b32 %r1, %t, 1; mov.u64 %d0, table; mad.wide.u32 %d0, %r1, 8, %d0;
    ld.global.u64 %d0, [%d0]; mov.u32 %r1, %t;)" +
                   call,
               32, 2, functions},
              [](unsigned i) { return i % 2 == 0 ? i % 32 * (i % 32 + 1) / 2 : 7; });
  check_report({"mov.u64 %d0, triangle; mov.u32 %r1, -1;" + call, 1, 1, functions}, OutOfBounds,
               "stack", Outcome::Fault);
  check_report({"mov.u64 %d0, 0;" + call, 1, 1, functions}, OutOfBounds, "no function",
               Outcome::Fault);
}

TEST_CASE("a trap, or an instruction that is not modelled, stops the launch that reaches it") {
  check_report({"trap;"}, Assertion, "trap", Outcome::Assertion);
  check_report({"frobnicate.b32 %r0, %t;"}, Unsupported, "frobnicate.b32", Outcome::Unsupported);
  check_report({"ld.global.odd.u32 %r0, [%out];"}, Unsupported, "ld.global.odd.u32",
               Outcome::Unsupported);
  check_words({"bra DONE; frobnicate.b32 %r0, %t; DONE:"}, [](unsigned) { return 0; });
}

}  // namespace myelin::sim::test

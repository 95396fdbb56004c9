#include "render/schedule.h"

#include <gmock/gmock.h>

#include <atomic>
#include <numeric>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/parallel.h"
#include "support/property.h"
#include "support/temporary_directory.h"

namespace kadr::render {
namespace {

TEST(Shard, RangesPartitionTheFramesEvenly) {
  EXPECT_TRUE(rc::check([] {
    const int first = *rc::gen::inRange(0, 5'000'000);
    const FrameRange frames{first, first + *rc::gen::inRange(0, *rc::gen::element(20, 5'000'000))};
    const int count = *rc::gen::inRange(1, 1000);
    int next_frame = first;
    for (int index = 1; index <= count; ++index) {
      const FrameRange range = Shard{index, count}.select_range(frames);
      const int extra_frame_count = range.get_frame_count() - frames.get_frame_count() / count;
      RC_ASSERT(range.first == next_frame);
      RC_ASSERT(extra_frame_count == 0 || extra_frame_count == 1);
      next_frame = range.last + 1;
    }
    RC_ASSERT(next_frame == frames.last + 1);
  }));
}

TEST(Shard, ParsesAOneBasedIndex) {
  EXPECT_EQ(Shard::parse_shard("2/8")->index, 2);
  EXPECT_EQ(Shard::parse_shard("8/8")->count, 8);
  for (const char* text : {"0/8", "9/8", "2", "2/", "/8", "-1/8", "1/8x", "1/99999999999"}) {
    EXPECT_FALSE(Shard::parse_shard(text)) << text;
  }
}

TEST(ForEachFrame, VisitsEachFrameOnce) {
  std::vector<std::atomic<int>> visit_counts(10'000);
  run_with_thread_count(5, [&] { for_each_frame({3, 9'998}, [&](int frame) { ++visit_counts[frame]; }); });
  for (int frame = 0; frame < 10'000; ++frame) ASSERT_EQ(visit_counts[frame], frame >= 3 && frame <= 9'998) << frame;
}

TEST(ForEachFrame, PropagatesAnErrorAndStops) {
  int visit_count = 0;
  const auto fail_at_ten = [&](int frame) {
    ++visit_count;
    if (frame == 10) throw Error({.message = "full"});
  };
  EXPECT_EQ(capture_error_message([&] { run_with_thread_count(1, [&] { for_each_frame({0, 999}, fail_at_ten); }); }),
            "full");
  EXPECT_EQ(visit_count, 11);
}

TEST(WorkerContexts, AtMostOneContextPerThreadIsUsed) {
  struct Context {
    bool is_used = false;
  };
  std::atomic<int> context_count = 0;
  const auto claim_context = [&](int frame, Context& context) {
    if (!std::exchange(context.is_used, true)) ++context_count;
    return frame;
  };
  run_with_thread_count(3, [&] { for_each_frame<Context>({0, 999}, claim_context); });
  EXPECT_THAT(context_count.exchange(0), testing::AnyOf(1, 2, 3));
  run_with_thread_count(3, [&] { process_frames_in_order<Context>({0, 999}, sizeof(int), claim_context, [](int) {}); });
  EXPECT_THAT(context_count.load(), testing::AnyOf(1, 2, 3));
}

TEST(ProcessFramesInOrder, ConsumesInOrderWithBoundedResults) {
  std::atomic<int> pending_count = 0;
  int max_pending_count = 0;
  std::vector<int> consumed_frames;
  const auto produce_result = [&](int frame) {
    ++pending_count;
    return frame;
  };
  const auto consume_result = [&](int frame) {
    max_pending_count = std::max(max_pending_count, pending_count--);
    consumed_frames.push_back(frame);
  };
  run_with_thread_count(4, [&] { process_frames_in_order({7, 5'006}, sizeof(int), produce_result, consume_result); });

  std::vector<int> expected(5'000);
  std::iota(expected.begin(), expected.end(), 7);
  EXPECT_EQ(consumed_frames, expected);
  EXPECT_LE(max_pending_count, 8);
}

}  // namespace
}  // namespace kadr::render

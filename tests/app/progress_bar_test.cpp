#include "progress_bar.h"

#include <gmock/gmock.h>

namespace kadr::app {
namespace {

TEST(ProgressLine, ShowsCompletedFractionRateAndRemainingTime) {
  EXPECT_EQ(format_progress_line("walk", 1000, 3000, 50, 80),
            "walk [##########--------------------] 1000/3000  20 frames/s  1:40 left");
  EXPECT_THAT(format_progress_line("walk", 1, 3663, 2, 80), testing::EndsWith("0.5 frames/s  2:02:04 left"));
}

TEST(ProgressLine, IsShorterThanColumnCount) {
  for (int column_count = 1; column_count < 100; ++column_count)
    EXPECT_LT(std::ssize(format_progress_line("lift-hall", 50, 100, 1, column_count)), column_count);
}

}  // namespace
}  // namespace kadr::app

#include "output/frame_name_pattern.h"

#include <gtest/gtest.h>

namespace kadr::output {
namespace {

TEST(FrameNamePattern, AcceptsHashAndPrintfPlaceholders) {
  EXPECT_EQ(FrameNamePattern{}.format_name(7), "frame_0007.png");
  EXPECT_EQ(FrameNamePattern{}.format_name(123'456), "frame_123456.png");
  EXPECT_EQ(FrameNamePattern::parse_pattern("take#2.###.png")->format_name(7), "take#2.007.png");
  EXPECT_EQ(FrameNamePattern::parse_pattern("#.png")->format_name(7), "7.png");
  EXPECT_EQ(FrameNamePattern::parse_pattern("run%05d.png")->format_name(7), "run00007.png");
  EXPECT_EQ(FrameNamePattern::parse_pattern("%d.png")->format_name(7), "7.png");
  EXPECT_FALSE(FrameNamePattern::parse_pattern("50% done.png"));
}

TEST(FrameNamePattern, ParsesFrameNumberOnlyFromExactMatch) {
  EXPECT_EQ(FrameNamePattern{}.parse_frame_number("frame_0012.png"), 12);
  EXPECT_EQ(FrameNamePattern{}.parse_frame_number("frame_10000.png"), 10'000);
  for (const char* name : {"frame_12.png", "frame_00012.png", "frame_-012.png", "frame_0012 copy.png", "other_0012.png",
                           "frame_0012.jpg", "frame_.png", "frame_99999999999.png"}) {
    EXPECT_FALSE(FrameNamePattern{}.parse_frame_number(name)) << name;
  }
}

TEST(FormatFrameRanges, MergesConsecutiveFramesAndElidesExcessRanges) {
  EXPECT_EQ(format_frame_ranges({3, 10, 11, 12, 14, 15}), "3, 10-12, 14-15");
  EXPECT_EQ(format_frame_ranges({0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 27}),
            "0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, ..., 26-27");
}

}  // namespace
}  // namespace kadr::output

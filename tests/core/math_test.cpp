#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "core/color.h"
#include "core/time.h"
#include "core/trig.h"

namespace kadr {
namespace {

TEST(Trigonometry, MatchesLibm) {
  for (int step = -5000; step <= 5000; ++step) {
    const double degrees = step * 0.173;
    const Vec2 expected{std::cos(degrees * std::numbers::pi / 180), std::sin(degrees * std::numbers::pi / 180)};
    EXPECT_LT(compute_length(make_unit_vector(degrees) - expected), 1e-14);
    EXPECT_NEAR(compute_angle(expected * 3), wrap_degrees(degrees), 1e-12);
  }
}

TEST(Trigonometry, IsExactAtMultiplesOf90Degrees) {
  EXPECT_EQ(make_unit_vector(90), (Vec2{0, 1}));
  EXPECT_EQ(make_unit_vector(-180), (Vec2{-1, 0}));
  EXPECT_EQ(make_unit_vector(990), (Vec2{0, -1}));
}

TEST(FrameRate, ParsesRoundedNtscRatesAsExactFractions) {
  EXPECT_EQ(FrameRate::parse_rate("29.97"), (FrameRate{30000, 1001}));
  EXPECT_EQ(FrameRate::from_number(23.976), FrameRate::parse_rate("24000/1001"));
  EXPECT_EQ(FrameRate::parse_rate("12.5"), (FrameRate{25, 2}));
  EXPECT_FALSE(FrameRate::parse_rate("30/0"));
}

TEST(FrameRate, ConvertsFrameBoundaryTimesToIntegers) {
  EXPECT_EQ((FrameRate{30000, 1001}.convert_to_frames(3603.6)), 108'000);
  EXPECT_EQ((FrameRate{100, 1}.convert_to_frames(0.07)), 7);
}

TEST(MultiplyUnorm8, RoundsToNearest) {
  for (unsigned a = 0; a < 256; ++a) {
    for (unsigned b = 0; b < 256; ++b) ASSERT_EQ(multiply_unorm8(a, b), std::lround(a * b / 255.0));
  }
}

}  // namespace
}  // namespace kadr

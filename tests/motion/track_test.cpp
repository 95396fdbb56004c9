#include "motion/track.h"

#include <gmock/gmock.h>

#include <cmath>

#include "support/property.h"

namespace kadr::motion {
namespace {

double evaluate_unit_bezier(double first_control, double second_control, double t) {
  return 3 * (1 - t) * (1 - t) * t * first_control + 3 * (1 - t) * t * t * second_control + t * t * t;
}

TEST(Track, ClampsTimeToKeyframeRange) {
  const Track<double> track({{10, 1}, {20, 3}});
  EXPECT_EQ(track.evaluate_at(-5), 1);
  EXPECT_EQ(track.evaluate_at(15), 2);
  EXPECT_EQ(track.evaluate_at(1e7), 3);
}

TEST(Track, StepsAtHoldCoincidentAndDiscreteKeyframes) {
  const Track<double> track({{0, 1, kHoldEasing}, {4, 2}, {8, 4}, {8, 10}});
  EXPECT_EQ(track.evaluate_at(3.99), 1);
  EXPECT_EQ(track.evaluate_at(6), 3);
  EXPECT_EQ(track.evaluate_at(8), 10);
  const Track<int> discrete_track(Track<int>::Keyframes{{0, 0}, {4, 7}});
  EXPECT_EQ(discrete_track.evaluate_at(3), 0);
  EXPECT_EQ(discrete_track.evaluate_at(4), 7);
}

TEST(Track, RepeatsExactlyAtLargeTimes) {
  const Track<double> track({{0, 0}, {7, 70}}, {.period = 7});
  for (int frame = 0; frame < 7; ++frame) EXPECT_EQ(track.evaluate_at(7 * 1'400'000 + frame), track.evaluate_at(frame));
}

TEST(Track, RepeatsOnlyWithinRepeatRange) {
  const Track<double> track({{10, 0}, {14, 4}}, {.period = 4, .start = 10, .end = 21});
  EXPECT_EQ(track.evaluate_at(3), 0);
  EXPECT_EQ(track.evaluate_at(15), 1);
  EXPECT_EQ(track.evaluate_at(500), 3);
}

TEST(Track, WrapsAtExactFrameWithFractionalPeriod) {
  const Track<int> track({{0, 0}, {0.05, 1}}, {.period = 0.1});
  for (int frame = 0; frame < 100; ++frame) EXPECT_EQ(track.evaluate_at(frame), 0) << frame;
}

TEST(Track, SnapsToKeyframeDespiteRoundingError) {
  const Track<int> discrete_track({{0, 0}, {2.4, 1}}, {.period = 4.8});
  const Track<double> step_start_track({{0, 0}, {2.4, 0, {Easing::Type::step_start}}, {4.8, 1}}, {.period = 4.8});
  for (int frame = 0; frame < 1000; ++frame) {
    EXPECT_EQ(discrete_track.evaluate_at(frame), frame * 10 % 48 >= 24 ? 1 : 0) << frame;
    EXPECT_EQ(step_start_track.evaluate_at(frame), frame * 10 % 48 > 24 ? 1 : 0) << frame;
  }
  const Track<double> hold_track(Track<double>::Keyframes{{0, 0, kHoldEasing}, {63, 1}});
  EXPECT_EQ(hold_track.evaluate_at(90 * 0.7), 1);
}

TEST(Easing, BezierMatchesParametricCurve) {
  EXPECT_TRUE(rc::check([] {
    const auto generate_hundredths = [](int min, int max) { return *rc::gen::inRange(min, max + 1) / 100.0; };
    const Vec2 first_handle{generate_hundredths(0, 100), generate_hundredths(-100, 200)};
    const Vec2 second_handle{generate_hundredths(0, 100), generate_hundredths(-100, 200)};
    const double t = generate_hundredths(0, 99);
    const double time_fraction = evaluate_unit_bezier(first_handle.x, second_handle.x, t);
    const double progress = Easing{Easing::Type::bezier, first_handle, second_handle}.evaluate_progress(time_fraction);
    RC_ASSERT(std::abs(progress - evaluate_unit_bezier(first_handle.y, second_handle.y, t)) < 1e-4);
  }));
}

}  // namespace
}  // namespace kadr::motion

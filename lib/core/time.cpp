#include "core/time.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>

#include "core/limits.h"
#include "core/text.h"

namespace kadr {
namespace {

std::optional<FrameRate> make_reduced_rate(std::int64_t numerator, std::int64_t denominator) {
  constexpr std::int64_t kMaxTerm = 1'000'000'000;
  if (std::min(numerator, denominator) < 1 || std::max(numerator, denominator) > kMaxTerm) return {};
  const std::int64_t common_divisor = std::gcd(numerator, denominator);
  return FrameRate{numerator / common_divisor, denominator / common_divisor};
}

}  // namespace

std::optional<FrameRate> FrameRate::parse_rate(std::string_view text) {
  const std::size_t slash_offset = text.find('/');
  if (slash_offset == std::string_view::npos) return from_number(parse_number<double>(text).value_or(0));
  return make_reduced_rate(parse_number<std::int64_t>(text.substr(0, slash_offset)).value_or(0),
                           parse_number<std::int64_t>(text.substr(slash_offset + 1)).value_or(0));
}

std::optional<FrameRate> FrameRate::from_number(double fps) {
  constexpr std::int64_t kDecimalScale = 100'000;
  if (!(fps > 0 && fps <= 10'000)) return std::nullopt;
  for (const int nominal_rate : {24, 30, 48, 60, 120}) {
    if (std::abs(fps - nominal_rate / 1.001) < 0.005) return make_reduced_rate(nominal_rate * 1000, 1001);
  }
  return make_reduced_rate(std::llround(fps * kDecimalScale), kDecimalScale);
}

Time FrameRate::convert_to_frames(double seconds) const {
  __extension__ using Int128 = __int128;
  constexpr std::int64_t kNanosecondsPerSecond = 1'000'000'000;
  if (!(std::abs(seconds) <= limits::kMaxNumberMagnitude)) return seconds * numerator / denominator;
  const Int128 dividend = Int128{std::llround(seconds * kNanosecondsPerSecond)} * numerator;
  const Int128 divisor = Int128{denominator} * kNanosecondsPerSecond;
  const Int128 quotient = dividend / divisor;
  return static_cast<double>(quotient) + static_cast<double>(dividend % divisor) / static_cast<double>(divisor);
}

double FrameRate::convert_to_seconds(Time frame) const { return frame * denominator / numerator; }

std::string FrameRate::format_rate() const {
  return denominator == 1 ? std::format("{}", numerator) : std::format("{}/{}", numerator, denominator);
}

std::optional<FrameRange> FrameRange::parse_range(std::string_view text) {
  const std::size_t dash_offset = text.find('-');
  const auto first = parse_number<int>(text.substr(0, dash_offset));
  const auto last = dash_offset == std::string_view::npos ? first : parse_number<int>(text.substr(dash_offset + 1));
  if (!first || !last || *last < *first) return std::nullopt;
  return FrameRange{*first, *last};
}

}  // namespace kadr

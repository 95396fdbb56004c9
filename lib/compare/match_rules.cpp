#include "compare/match_rules.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <format>

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"
#include "image/read_image.h"

namespace kadr::compare {

PixelCountThreshold PixelCountThreshold::parse_threshold(std::string_view text) {
  if (text.ends_with('%')) {
    const auto percentage = parse_number<double>(trim_whitespace(text.substr(0, text.size() - 1)));
    if (percentage && *percentage >= 0 && *percentage <= 100) return {*percentage, true};
  } else if (const auto pixel_count = parse_number<std::uint64_t>(text)) {
    return {static_cast<double>(*pixel_count), false};
  }
  throw Error({.location = "--max-pixels",
               .message = quote_text(text) + " is neither a pixel count nor a percentage from 0 to 100",
               .fix = "specify an integer such as 40, or a percentage such as 0.5%"});
}

bool PixelCountThreshold::is_exceeded_by(std::int64_t pixel_count, PixelSize frame_size) const {
  // A single division rounds in the same way as parsing the percentage, so a frame exactly at the limit passes.
  const auto count = static_cast<double>(pixel_count);
  return (is_percentage ? count * 100 / static_cast<double>(frame_size.get_area()) : count) > value;
}

PixelRect parse_rectangle(std::string_view text) {
  std::array<int, 4> numbers{};
  std::string_view remainder = text;
  for (int& number : numbers) {
    remainder = trim_whitespace(remainder);
    const std::size_t end = &number == &numbers.back() ? remainder.size() : remainder.find_first_of(",x ");
    number = parse_number<int>(remainder.substr(0, end)).value_or(-1);
    remainder = end < remainder.size() ? remainder.substr(end + 1) : "";
  }
  const auto [x, y, width, height] = numbers;
  if (x >= 0 && y >= 0 && width > 0 && height > 0 && std::ranges::max(numbers) <= limits::kMaxImageDimension)
    return PixelRect::from_position_and_size(x, y, {width, height});
  throw Error({.location = "--ignore",
               .message = quote_text(text) + " is not a rectangle",
               .fix = "specify X,Y,WIDTH,HEIGHT in pixels, such as 410,220,96,64"});
}

IgnoredRegions::IgnoredRegions(const MatchRules& rules)
    : rects_(rules.ignored_rects), mask_file_(rules.ignore_mask_file) {
  if (mask_file_.empty()) return;
  const image::RgbaImage mask = image::read_image(mask_file_, image::ColorValues::stored);
  const auto is_ignored = [](Rgba p) { return multiply_unorm8(std::max({p.r, p.g, p.b}), p.a) >= 128; };
  if (std::ranges::none_of(mask.get_pixels(), is_ignored)) {
    throw Error({.file = mask_file_,
                 .message = "the --ignore-mask image ignores no pixels",
                 .fix = "fill the regions to ignore with opaque white"});
  }
  mask_size_ = mask.get_size();
  mask_runs_.resize(mask.get_height());
  for (int y = 0; y < mask.get_height(); ++y) {
    const auto row = mask.get_row(y);
    for (auto run_begin = std::ranges::find_if(row, is_ignored); run_begin != row.end();) {
      const auto run_end = std::find_if_not(run_begin, row.end(), is_ignored);
      mask_runs_[y].emplace_back(run_begin - row.begin(), run_end - row.begin());
      run_begin = std::find_if(run_end, row.end(), is_ignored);
    }
  }
}

void IgnoredRegions::validate_frame_size(PixelSize frame_size) const {
  if (!mask_file_.empty() && mask_size_ != frame_size) {
    throw Error({.file = mask_file_,
                 .message = std::format("the --ignore-mask size {}x{} differs from the frame size {}x{}",
                                        mask_size_.width, mask_size_.height, frame_size.width, frame_size.height),
                 .fix = "resize the mask to the frame size"});
  }
  std::vector<std::uint8_t> row;
  for (int y = 0; y < frame_size.height; ++y) {
    row.assign(frame_size.width, 1);
    fill_row(y, row, 0);
    if (std::ranges::contains(row, 1)) return;
  }
  throw Error({.message = std::format("nothing to compare: every pixel of the {}x{} frame is ignored", frame_size.width,
                                      frame_size.height),
               .fix = "reduce the regions of --ignore or --ignore-mask"});
}

void IgnoredRegions::fill_row(int y, std::span<std::uint8_t> row, std::uint8_t value) const {
  for (const PixelRect& rect : rects_) {
    const PixelRect overlap = rect & PixelRect{0, y, static_cast<int>(row.size()), y + 1};
    if (!overlap.is_empty()) std::fill(row.begin() + overlap.left, row.begin() + overlap.right, value);
  }
  if (mask_runs_.empty()) return;
  assert(y < mask_size_.height && std::ssize(row) == mask_size_.width);
  for (const auto& [left, right] : mask_runs_[y]) std::fill(row.begin() + left, row.begin() + right, value);
}

}  // namespace kadr::compare

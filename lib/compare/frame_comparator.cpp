#include "compare/frame_comparator.h"

#include "core/error.h"
#include "core/parallel.h"
#include "encode/png/fast_png.h"
#include "image/png_chunks.h"

namespace kadr::compare {
namespace {

/// Returns whether `action` succeeds. If it throws an `Error`, appends the message to `errors`.
bool try_action(std::vector<std::string>& errors, const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    errors.emplace_back(error.what());
    return false;
  }
}

void read_frame(const std::filesystem::path& file, FrameBuffers& frame) {
  frame.file = file;
  frame.content.clear();
  frame.errors.clear();
  frame.is_loaded = !file.empty() && try_action(frame.errors, [&] { frame.content = image::read_image_file(file); });
}

void decode_frame(FrameBuffers& frame) {
  if (!frame.is_loaded) return;
  frame.is_loaded = try_action(frame.errors, [&] {
    frame.pixels = image::decode_image(frame.content, frame.file, frame.color_values, std::move(frame.pixels));
  });
}

image::Rgba16Image decode_16_bit_frame(const FrameBuffers& frame) {
  return image::is_16_bit_image(frame.content) ? image::decode_image_16(frame.content, frame.file, frame.color_values)
                                               : image::expand_to_16_bits(frame.pixels);
}

/// Conversion to sRGB clips and rounds, which could hide a difference between files of one colour space.
image::ColorValues select_color_values(const FrameBuffers& expected, const FrameBuffers& actual) {
  try {
    if (expected.is_loaded && actual.is_loaded &&
        image::have_same_color_space(expected.content, expected.file, actual.content, actual.file))
      return image::ColorValues::stored;
  } catch (const Error&) {
    // `decode_frame` reports the error for the file that caused it.
  }
  return image::ColorValues::srgb;
}

/// Whether the file is a PNG whose stored samples are the compared pixels, without conversion or EXIF rotation.
bool is_verbatim_png(const FrameBuffers& frame) {
  const std::string_view content = view_as_text(frame.content);
  return content.starts_with(image::kPngSignature) && !content.contains("eXIf") &&
         (frame.color_values == image::ColorValues::stored ||
          !image::needs_color_conversion(frame.content, frame.file));
}

}  // namespace

FrameResult FrameComparator::compare_pair(const FramePair& pair, Context& context, std::size_t result_index) const {
  auto& [expected, actual] = context;
  read_frame(pair.expected_file, expected);
  read_frame(pair.actual_file, actual);

  FrameResult result{.name = pair.name, .status = ComparisonStatus::error};
  if (expected.is_loaded && actual.is_loaded && expected.content == actual.content) {
    try_action(result.errors, [&] {
      result.expected_size = result.actual_size = image::verify_image(expected.content, expected.file);
      ignored_regions_.validate_frame_size(*result.actual_size);
      result.status = ComparisonStatus::same;
    });
    return result;
  }

  expected.color_values = actual.color_values = select_color_values(expected, actual);
  parallel_for(2, [&](std::size_t index) {
    if (index == 0) return decode_frame(expected);
    if (!pair.render_actual) return decode_frame(actual);
    actual.is_loaded = try_action(actual.errors, [&] { actual.pixels = pair.render_actual(); });
  });
  if (expected.is_loaded) result.expected_size = expected.pixels.get_size();
  if (actual.is_loaded) result.actual_size = actual.pixels.get_size();
  result.errors = expected.errors;
  result.errors.append_range(actual.errors);

  if (!result.errors.empty()) {
    result.status = ComparisonStatus::error;
  } else if (!actual.is_loaded) {
    result.status = pair.is_golden ? ComparisonStatus::orphan : ComparisonStatus::missing;
  } else if (!expected.is_loaded) {
    result.status = pair.is_golden ? ComparisonStatus::missing_golden : ComparisonStatus::extra;
  } else if (result.expected_size != result.actual_size) {
    result.status = ComparisonStatus::resized;
  } else if (try_action(result.errors, [&] { ignored_regions_.validate_frame_size(*result.actual_size); })) {
    compare_pixels(context, result_index, result);
    if (!pair.required_size || result.status == ComparisonStatus::changed) return result;
    result.status = ComparisonStatus::resized;
    result.actual_size = pair.required_size;
  }
  write_report_images(context, result_index, result);
  return result;
}

void FrameComparator::compare_pixels(Context& context, std::size_t result_index, FrameResult& result) const {
  const auto compare_images = [&](const auto& expected, const auto& actual) {
    result.difference = measure_difference(expected, actual, rules_.tolerance, ignored_regions_);
    if (!rules_.max_pixels.is_exceeded_by(result.difference.pixel_count, expected.get_size())) {
      result.status = result.difference.max_distance == 0 ? ComparisonStatus::same : ComparisonStatus::tolerated;
      return;
    }
    result.status = ComparisonStatus::changed;
    if (report_ == nullptr) return;
    write_report_images(context, result_index, result);
    image::RgbaImage& diff_image = context.expected.pixels;
    draw_diff_image(expected, actual, rules_.tolerance, ignored_regions_, diff_image);
    result.image_paths.diff =
        report_->write_image(result_index, result.name, "diff", encode::encode_fast_png(diff_image, true));
  };
  if (image::is_16_bit_image(context.expected.content) || image::is_16_bit_image(context.actual.content)) {
    compare_images(decode_16_bit_frame(context.expected), decode_16_bit_frame(context.actual));
  } else {
    compare_images(context.expected.pixels, context.actual.pixels);
  }
}

void FrameComparator::write_report_images(const Context& context, std::size_t result_index, FrameResult& result) const {
  const auto write_frame = [&](const FrameBuffers& frame, std::string_view role) -> std::string {
    if (report_ == nullptr || !frame.is_loaded) return {};
    if (is_verbatim_png(frame)) return report_->write_image(result_index, result.name, role, frame.content);
    return report_->write_image(result_index, result.name, role, encode::encode_fast_png(frame.pixels, false));
  };
  result.image_paths.expected = write_frame(context.expected, "expected");
  result.image_paths.actual = write_frame(context.actual, "actual");
}

}  // namespace kadr::compare

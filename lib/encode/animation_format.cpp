#include "encode/animation_format.h"

#include <algorithm>
#include <array>
#include <format>

#include "core/text.h"
#include "encode/video_fingerprint.h"

namespace kadr::encode {
namespace {

constexpr auto kAnimationFormats = std::to_array<AnimationFormat>({
    {.extension = ".apng",
     .name = "APNG",
     .hashes_audio = false,
     .create_encoder = create_apng_encoder,
     .is_up_to_date = is_apng_up_to_date},
    {.extension = ".gif",
     .name = "GIF",
     .limits = {.max_fps = 50},  // Delays are in centiseconds, and browsers lengthen any delay below 2.
     .create_encoder = create_gif_encoder,
     .is_up_to_date = is_video_up_to_date},
    {.extension = ".mov",
     .name = "MOV",
     .supports_audio = true,
     .create_encoder = create_mov_encoder,
     .is_up_to_date = is_video_up_to_date},
    {.extension = ".mp4",
     .name = "MP4",
     .limits = {.supports_alpha = false, .supports_odd_size = false},  // H.264 4:2:0, which every player decodes.
     .supports_audio = true,
     .create_encoder = create_mp4_encoder,
     .is_up_to_date = is_video_up_to_date},
    {.extension = ".webm",
     .name = "WebM",
     .supports_audio = true,
     .create_encoder = create_webm_encoder,
     .is_up_to_date = is_video_up_to_date},
});

}  // namespace

std::vector<std::string> AnimationFormat::get_warnings(PixelSize size, FrameRate fps, bool is_opaque) const {
  std::vector<std::string> warnings;
  if (const PixelSize encoded_size = limits.compute_encoded_size(size); encoded_size != size) {
    warnings.push_back(std::format("{} requires even dimensions, so edge pixels are repeated to {}x{}", name,
                                   encoded_size.width, encoded_size.height));
  }
  if (!limits.supports_alpha && !is_opaque)
    warnings.push_back(
        std::format("{} has no alpha, so the scene is composited over black; .webm and .mov keep it", name));
  if (limits.exceeds_max_fps(fps))
    warnings.push_back(std::format("{} supports at most {} fps, so frames are dropped", name, limits.max_fps));
  return warnings;
}

const AnimationFormat* find_animation_format(std::string_view extension) {
  const auto match = std::ranges::find(kAnimationFormats, extension, &AnimationFormat::extension);
  return match == kAnimationFormats.end() ? nullptr : &*match;
}

std::string format_animation_extensions() {
  std::vector<std::string> extensions;
  extensions.reserve(std::size(kAnimationFormats));
  for (const AnimationFormat& format : kAnimationFormats) extensions.emplace_back(format.extension);
  return join_strings(extensions, ", ");
}

}  // namespace kadr::encode

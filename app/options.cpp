#include "options.h"

#include <algorithm>
#include <format>
#include <vector>

#include "core/limits.h"
#include "core/text.h"

namespace kadr::app {
namespace {

std::optional<double> parse_scale_option(std::string_view text) {
  const auto scale = parse_number<double>(text);
  return scale && *scale > 0 && *scale <= limits::kMaxNumberMagnitude ? scale : std::nullopt;
}

std::optional<PixelSize> parse_size_option(std::string_view text) {
  const std::size_t separator_index = text.find_first_of("xX");
  if (separator_index == std::string_view::npos) return std::nullopt;
  const int width = parse_number<int>(text.substr(0, separator_index)).value_or(0);
  const int height = parse_number<int>(text.substr(separator_index + 1)).value_or(0);
  if (std::min(width, height) < 1 || std::max(width, height) > limits::kMaxImageDimension) return std::nullopt;
  return PixelSize{width, height};
}

std::optional<output::Compression> parse_compression(std::string_view name) {
  if (name == "fast") return output::Compression::fast;
  if (name == "small") return output::Compression::small;
  return std::nullopt;
}

template <typename Text>
CLI::Option* add_text_option(CLI::App& command, const std::string& name, std::optional<Text>& target,
                             const std::string& help) {
  return command.add_option_function<std::string>(name, [&target](const std::string& text) { target = text; }, help);
}

void add_rig_options(CLI::App& command, load::LoadOptions& options) {
  const std::vector<CLI::Option*> rig_options{
      add_text_option(command, "--animation", options.animation, "The animation to play")->type_name("NAME"),
      command.add_flag("--all", options.selects_all_animations, "Every animation of the rig")->excludes("--animation"),
      command.add_option("--skin", options.skins, "A skin to apply; repeat the option to combine skins")
          ->type_name("NAME")
          ->allow_extra_args(false),
      add_text_option(command, "--atlas", options.atlas, "The atlas (default: found in the rig's directory)")
          ->type_name("FILE"),
      command.add_flag_callback(
          "--premultiplied", [&options] { options.premultiplied = true; },
          "The atlas pages have premultiplied alpha, overriding the atlas"),
      command
          .add_flag_callback(
              "--straight", [&options] { options.premultiplied = false; }, "The atlas pages have straight alpha")
          ->excludes("--premultiplied"),
      command.add_flag("--no-physics", options.no_physics, "Ignore physics constraints instead of reporting an error"),
  };
  for (CLI::Option* option : rig_options) option->group("Rigs");
}

}  // namespace

CLI::Option* add_count_option(CLI::App& command, const std::string& name, int& target, int min_value, int max_value,
                              std::string_view help) {
  return command.add_option(name, target, std::format("{} (default: {})", help, target))
      ->check(CLI::Range(min_value, max_value))
      ->option_text("N");
}

void add_frames_option(CLI::App& command, std::optional<FrameRange>& frames) {
  add_parsed_option(command, "--frames", frames, FrameRange::parse_range, "An inclusive frame range, or one frame",
                    "a frame such as 12 or a range such as 0-23")
      ->type_name("A-B");
}

void add_compression_option(CLI::App& command, output::Compression& compression) {
  add_parsed_option(command, "--compression", compression, parse_compression,
                    "Favour speed (the default) or small PNG files", "fast or small")
      ->type_name("fast|small");
}

void add_speech_model_option(CLI::App& command, load::LoadOptions& options) {
  add_text_option(command, "--speech-model", options.speech_model_directory,
                  "Another PocketSphinx model, for speech without a cue file")
      ->type_name("DIR");
}

void add_load_options(CLI::App& command, load::LoadOptions& options) {
  add_parsed_option(command, "--scale", options.scale, parse_scale_option,
                    "Multiply the size: 0.5 for a draft, 2 for high resolution", "a number above 0")
      ->type_name("FACTOR");
  add_parsed_option(
      command, "--size", options.size, parse_size_option, "Size of the frames in pixels",
      "a size such as 512x512, at most " + format_thousands(limits::kMaxImageDimension) + " per dimension")
      ->type_name("WxH");
  add_parsed_option(command, "--fps", options.fps, FrameRate::parse_rate, "Frames per second",
                    "a rate such as 24, 29.97 or 30000/1001")
      ->type_name("RATE");
  add_text_option(command, "--background", options.background, "'#rrggbb', '#rrggbbaa' or an image")
      ->type_name("COLOR|FILE");
  add_speech_model_option(command, options);
  add_rig_options(command, options);
}

}  // namespace kadr::app

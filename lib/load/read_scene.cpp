#include "load/read_scene.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>
#include <tuple>

#include "core/text.h"
#include "load/background.h"
#include "load/layers.h"
#include "load/load_caches.h"
#include "load/read_track.h"
#include "load/timebase.h"

namespace kadr::load {
namespace {

void reject_rig_options(const LoadOptions& options, const std::filesystem::path& file) {
  const std::initializer_list<std::tuple<bool, const char*, const char*>> rig_options{
      {options.animation.has_value(), "--animation", "play"},
      {options.selects_all_animations, "--all", "play"},
      {!options.skins.empty(), "--skin", "skin"},
      {options.atlas.has_value(), "--atlas", "atlas"},
      {options.premultiplied.has_value(), "--premultiplied or --straight", "premultiplied"}};
  for (const auto& [is_set, flag, key] : rig_options) {
    if (!is_set) continue;
    throw Error({.file = file,
                 .message = std::format("{} requires a rig, but this file is a scene", flag),
                 .fix = std::format("set {} on the skeleton layer instead", quote_text(key))});
  }
}

PixelSize read_screen_size(const JsonField& root, const BackgroundSettings& background) {
  if (const auto size = root.find_member("size")) return read_size(*size);
  if (background.image) return background.image->size;
  throw root.make_error(
      R"(the scene has no "size")",
      R"(add "size": [width, height] or a background image; if this is a layer to include, add a "name")");
}

PixelSize compute_canvas_size(PixelSize screen_size, const LoadOptions& options, const std::filesystem::path& file) {
  const PixelSize size = options.size.value_or(screen_size);
  // The tolerance allows either dimension to be rounded to an integer.
  const double aspect_error = std::abs(1.0 * size.width * screen_size.height - 1.0 * size.height * screen_size.width);
  if (aspect_error > std::max(screen_size.width, screen_size.height)) {
    throw Error({.file = file,
                 .message = std::format("--size {} differs in aspect ratio from the scene's {}", format_size(size),
                                        format_size(screen_size)),
                 .fix = R"(keep the aspect ratio, or change "size" in the scene)"});
  }
  const double scale = options.scale.value_or(1);
  const auto scale_dimension = [&](int dimension) {
    const double scaled_dimension = std::max(std::floor(dimension * scale + 0.5), 1.0);
    if (scaled_dimension <= limits::kMaxImageDimension) return static_cast<int>(scaled_dimension);
    throw Error({.file = file,
                 .message = std::format("--scale {:.15g} enlarges {} beyond the limit of {} pixels per side", scale,
                                        format_size(size), format_thousands(limits::kMaxImageDimension)),
                 .fix = "use a smaller --scale"});
  };
  return {scale_dimension(size.width), scale_dimension(size.height)};
}

/// Sets the size and background of `scene`. Returns the screen size: the extent of layer coordinates before scaling.
PixelSize read_canvas(const JsonField& root, const LoadOptions& options, AssetLoader& assets, scene::Scene& scene) {
  BackgroundSettings background;
  if (const auto field = root.find_member("background")) background = BackgroundSettings::from_json(*field, assets);
  const PixelSize screen_size = read_screen_size(root, background);
  scene.size = compute_canvas_size(screen_size, options, root.get_file());
  scene.screen_to_canvas =
      Affine::make_scaling({1.0 * scene.size.width / screen_size.width, 1.0 * scene.size.height / screen_size.height});
  if (options.background) background = BackgroundSettings::from_option(*options.background, assets);
  background.apply_to_scene(scene, screen_size, assets);
  return screen_size;
}

double read_zoom(const JsonField& field) {
  if (field.get_number() > 0) return field.get_number();
  throw field.make_error(std::format(R"("zoom" ({}) is not positive)", format_value(field)), "use 1 for no zoom");
}

scene::Camera read_camera(const JsonField& field, PixelSize screen_size, Timebase& timebase) {
  field.require_known_keys({"position", "zoom", "angle"});
  const Vec2 center{screen_size.width / 2.0, screen_size.height / 2.0};
  scene::Camera camera{motion::Track<Vec2>::make_constant(center), motion::Track<double>::make_constant(1),
                       motion::Track<double>::make_constant(0), center};
  if (const auto member = field.find_member("position")) camera.position = read_track(*member, timebase, read_point);
  if (const auto member = field.find_member("angle")) camera.angle = read_track(*member, timebase, read_number);
  if (const auto member = field.find_member("zoom")) camera.zoom = read_track(*member, timebase, read_zoom);
  return camera;
}

scene::AudioClip read_audio_clip(const JsonField& field, LoadContext& context) {
  if (field.is_string()) return {context.assets.resolve_file(field)};
  field.require_known_keys({"file", "start", "volume"});
  scene::AudioClip clip{context.assets.resolve_file(field["file"])};
  if (const auto start = field.find_member("start")) {
    clip.start_seconds = context.timebase.get_fps().convert_to_seconds(context.timebase.read_duration(*start));
  }
  if (const auto volume = field.find_member("volume")) clip.volume = volume->get_number(0, 100);
  return clip;
}

int check_last_frame(const JsonField& root, Time last_frame) {
  if (last_frame <= limits::kMaxFrameCount) return static_cast<int>(last_frame);
  throw root.make_error(std::format("the scene's last frame ({:.0f}) exceeds the limit of {}", last_frame,
                                    format_count(limits::kMaxFrameCount, "frame")),
                        R"(set "last_frame")");
}

/// Returns the last frame at the authored rate. Without "last_frame", every track must have been read on `timebase`.
int read_last_frame(const JsonField& root, const Timebase& timebase) {
  if (const auto field = root.find_member("last_frame")) {
    if (!field->is_string()) return field->get_int(0, limits::kMaxFrameCount);
    const Timebase authored_timebase(timebase.get_authored_fps(), timebase.get_authored_fps());
    return check_last_frame(root, std::floor(authored_timebase.read_duration(*field) + 0.5));
  }
  const int last_frame = check_last_frame(
      root, std::ceil(timebase.convert_to_authored_frames(timebase.get_end_time()) - motion::kTimeEpsilon));
  if (const auto& key_pair = timebase.get_first_key_pair(); key_pair && last_frame == 0) {
    throw key_pair->make_error(R"("from" and "to" span the scene, but its duration is undefined)",
                               R"(add "last_frame" to the scene)");
  }
  return last_frame;
}

/// Returns the period of a looping scene in authored frames. `context` and `scene` are scratch copies.
int read_loop_period(const JsonField& root, PixelSize screen_size, LoadContext context, scene::Scene scene) {
  if (!root.find_member("last_frame")) {
    if (const auto camera = root.find_member("camera")) read_camera(*camera, screen_size, context.timebase);
    if (const auto layers = root.find_member("layers")) read_layers(*layers, context, scene);
  }
  return read_last_frame(root, context.timebase);
}

/// Returns the timebase on which a loop of `authored_period` frames spans an integer number of frames of `scene`.
Timebase retime_loop(int authored_period, FrameRate authored_fps, const JsonField& root, scene::Scene& scene) {
  Timebase timebase(authored_fps, scene.fps);
  const Time period = timebase.convert_authored_frames(authored_period);
  if (is_whole_period(period)) return timebase;
  scene.notes.push_back(format_retiming_note(period, scene.fps));
  const std::int64_t numerator = authored_fps.numerator * check_last_frame(root, round_loop_period(period));
  const std::int64_t denominator = authored_fps.denominator * authored_period;
  const std::int64_t divisor = std::gcd(numerator, denominator);
  return {authored_fps, {numerator / divisor, denominator / divisor}};
}

FrameRange read_golden_range(const JsonField& field) {
  if (!field.is_string()) return {field.get_int(0, limits::kMaxFrameCount), field.get_int(0, limits::kMaxFrameCount)};
  if (const auto range = FrameRange::parse_range(field.get_string())) return *range;
  throw field.make_error(format_value(field) + " is not a frame range", R"(use the form "20-24")");
}

/// Converts the authored frames in a "golden" list to output frames, ascending and without duplicates.
std::vector<int> read_golden_frames(const JsonField& field, const Timebase& timebase, int authored_frame_count,
                                    int frame_count) {
  const auto convert_frame = [&](int frame) {
    return std::min(static_cast<int>(timebase.convert_authored_frames(frame) + motion::kTimeEpsilon), frame_count - 1);
  };
  std::vector<std::pair<int, int>> ranges;
  for (const JsonField& item : field.get_items()) {
    const FrameRange range = read_golden_range(item);
    if (range.last >= authored_frame_count) {
      throw item.make_error(std::format("the scene has no frame {}", range.last),
                            std::format("use frames from 0 to {}", authored_frame_count - 1));
    }
    ranges.emplace_back(convert_frame(range.first), convert_frame(range.last));
  }
  if (ranges.empty()) throw field.make_error(R"("golden" is empty)", "list frames, or remove the key to select all");
  std::ranges::sort(ranges);
  std::vector<int> frames;
  for (const auto& [first, last] : ranges) {
    const int first_new_frame = frames.empty() ? first : std::max(first, frames.back() + 1);
    for (int frame = first_new_frame; frame <= last; ++frame) frames.push_back(frame);
  }
  return frames;
}

}  // namespace

scene::Scene read_scene(const JsonField& root, const LoadOptions& options, AssetLoader& assets) {
  if (const auto version = root.find_member("version"); version && version->get_number() != 1) {
    throw version->make_error(std::format(R"("version" ({}) is unsupported; expected 1)", format_value(*version)),
                              "use a newer kadr");
  }
  root.require_known_keys(kSceneKeys);
  reject_rig_options(options, root.get_file());
  const std::optional<JsonField> layers = root.find_member("layers");
  if (layers) check_layer_tree(*layers, assets);
  assets.prefetch_images(root);

  scene::Scene scene;
  const FrameRate authored_fps = root.find_member("fps") ? read_frame_rate(root["fps"]) : FrameRate{};
  scene.fps = options.fps.value_or(authored_fps);
  scene.is_looping = root.get_bool_or("loop", false);
  const PixelSize screen_size = read_canvas(root, options, assets, scene);
  assets.track_setting(std::format("{} at {}", format_size(scene.size), scene.fps.format_rate()));

  Timebase initial_timebase(authored_fps, scene.fps);
  if (scene.is_looping && scene.fps != authored_fps) {
    LoadCaches scratch_caches;  // Cached tracks depend on the timebase, so they cannot be reused after retiming.
    const int period = read_loop_period(root, screen_size, {options, assets, scratch_caches, initial_timebase}, scene);
    initial_timebase = retime_loop(period, authored_fps, root, scene);
  }
  LoadCaches caches;
  LoadContext context{options, assets, caches, initial_timebase};
  Timebase& timebase = context.timebase;
  if (const auto camera = root.find_member("camera")) scene.camera = read_camera(*camera, screen_size, timebase);
  PendingSkeletonLayers skeletons = layers ? read_layers(*layers, context, scene) : PendingSkeletonLayers{};
  const int authored_last_frame = read_last_frame(root, timebase);
  const Time end_time = timebase.convert_authored_frames(authored_last_frame);
  scene.last_frame = check_last_frame(
      root, scene.is_looping ? std::round(end_time) : resample_last_frame(authored_last_frame, end_time, timebase));
  timebase.resolve_duration(end_time);
  for (auto& [i, skeleton] : skeletons) scene.layers[i].content = std::move(skeleton).build_layer(scene.last_frame);
  scene::precompute_static_draws(scene);

  scene.audio = std::move(context.audio_clips);
  if (const auto audio = root.find_member("audio")) {
    for (const JsonField& item : get_items_or_self(*audio)) scene.audio.push_back(read_audio_clip(item, context));
  }
  scene.speech = std::move(context.speech_lines);
  scene.notes.append_range(context.notes);
  if (const auto golden = root.find_member("golden")) {
    const int authored_frame_count = scene.is_looping ? std::max(authored_last_frame, 1) : authored_last_frame + 1;
    scene.golden_frames = read_golden_frames(*golden, timebase, authored_frame_count, scene.get_frame_count());
  }
  return scene;
}

}  // namespace kadr::load

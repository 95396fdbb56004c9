#include "load/bake/bake.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>
#include <string>

#include "core/limits.h"
#include "core/text.h"
#include "import/spine/json_parser.h"
#include "load/bake/bake_settings.h"
#include "load/bake/clip_scene.h"
#include "load/rig/rig_file.h"
#include "load/timebase.h"

namespace kadr::load {
namespace {

using scene::Scene;

/// Builds scenes from the animations of one Spine export, with the selected skins.
class RigBaker {
 public:
  RigBaker(const JsonField& root, const LoadOptions& options, AssetLoader& assets)
      : settings_(read_bake_settings(root, options, assets)),
        context_{assets, settings_.authored_fps, settings_.fps, settings_.rig_options},
        rig_(std::make_shared<const scene::Rig>(spine::build_rig(settings_.document, context_))),
        animation_names_(NameTable::from_named_items("animation", rig_->skeleton.animations)),
        skin_names_(NameTable::from_named_items("skin", rig_->skeleton.skins)),
        skin_(std::make_shared<const motion::ResolvedSkin>(motion::resolve_skins(rig_->skeleton, select_skins()))) {}

  std::vector<Scene> build_scenes() const {
    const std::optional<std::string> skin_note =
        settings_.skins.empty() ? check_default_skin(*rig_, settings_.file) : std::nullopt;
    std::vector<Scene> scenes = build_scenes_without_layout();
    Bounds total_extent;
    for (Scene& scene : scenes) {
      scene.bake_info = {settings_.layout_request, compute_scene_extent(scene)};
      total_extent.expand_to_include(scene.bake_info->extent);
    }
    if (total_extent.is_empty()) throw make_empty_extent_error();
    for (Scene& scene : scenes) {
      // With a fixed size, all animations share one origin and scale.
      if (settings_.layout_request.size) scene.bake_info->extent = total_extent;
      scene.set_canvas_layout(compute_canvas_layout(scene));
      settings_.background.apply_to_scene(scene, scene.size, context_.assets);
      if (skin_note) scene.notes.push_back(*skin_note);
    }
    return scenes;
  }

  scene::RigSummary build_summary() const {
    scene::RigSummary summary{.version = settings_.document.version,
                              .fps = settings_.fps,
                              .skins = skin_names_.get_names(),
                              .setup_bounds = compute_scene_extent(build_setup_scene())};
    for (const motion::Bone& bone : rig_->skeleton.bones) summary.bones.push_back(bone.name);
    for (const motion::Slot& slot : rig_->skeleton.slots) summary.slots.push_back(slot.name);
    for (const motion::Animation& clip : rig_->skeleton.animations) {
      const Scene scene = build_animation_scene(clip);
      summary.animations.push_back({clip.name, settings_.fps.convert_to_seconds(clip.duration), scene.get_frame_count(),
                                    scene.is_looping, compute_scene_extent(scene)});
    }
    return summary;
  }

 private:
  Error make_error(std::string message, std::string fix, std::string location = {}) const {
    return Error({settings_.file, std::move(location), std::move(message), std::move(fix)});
  }

  std::vector<std::uint32_t> resolve_names(const std::vector<SelectedName>& names, const NameTable& table,
                                           std::string_view kind) const {
    std::vector<std::uint32_t> indices;
    for (const auto& [name, location] : names) {
      const std::optional<std::uint32_t> index = table.find_index(name);
      if (!index) {
        throw make_error(std::format("the rig has no {} named {}", kind, quote_text(name)),
                         suggest_name(name, table.get_names()), location);
      }
      if (std::ranges::contains(indices, *index)) {
        throw make_error(std::format("the {} {} is named twice", kind, quote_text(name)), "keep one", location);
      }
      indices.push_back(*index);
    }
    return indices;
  }

  /// "default" is valid even if the export omits that skin because it is empty.
  std::vector<std::uint32_t> select_skins() const {
    std::vector<SelectedName> names = settings_.skins;
    if (!skin_names_.find_index("default")) {
      std::erase_if(names, [](const SelectedName& skin) { return skin.name == "default"; });
    }
    return resolve_names(names, skin_names_, "skin");
  }

  std::vector<std::uint32_t> select_animations() const {
    if (!settings_.selects_all_animations) {
      if (!settings_.animations.empty()) return resolve_names(settings_.animations, animation_names_, "animation");
      if (const std::vector<std::string>& names = animation_names_.get_names(); names.size() > 1) {
        throw make_error("the rig has " + format_count(std::ssize(names), "animation") + ", and none is chosen",
                         "pass --all, or for --animation " + suggest_name({}, names));
      }
    }
    std::vector<std::uint32_t> indices(animation_names_.get_count());
    std::ranges::iota(indices, 0U);
    return indices;
  }

  int check_last_frame(const motion::Animation& clip, Time last_frame) const {
    if (last_frame <= limits::kMaxFrameCount) return static_cast<int>(last_frame);
    throw make_error(std::format("the animation {} is longer than the limit of {}", quote_text(clip.name),
                                 format_count(limits::kMaxFrameCount, "frame")),
                     "shorten it, or use a lower frame rate");
  }

  Scene build_setup_scene() const { return build_clip_scene(rig_, skin_, nullptr, settings_.fps, 0); }

  /// `clip` retimed to an integer frame count, if it is a loop.
  std::optional<Scene> build_retimed_loop(const motion::Animation& clip) const {
    const int frame_count = check_last_frame(clip, round_loop_period(clip.duration));
    Scene scene = build_clip_scene(rig_, skin_, &clip, settings_.fps, frame_count, clip.duration / frame_count);
    if (!scene.is_looping) return std::nullopt;
    scene.notes.push_back(format_retiming_note(clip.duration, settings_.fps));
    return scene;
  }

  Scene build_animation_scene(const motion::Animation& clip) const {
    const bool is_resampled = settings_.fps != settings_.authored_fps;
    std::optional<Scene> loop = is_whole_period(clip.duration) ? std::nullopt : build_retimed_loop(clip);
    if (loop && is_resampled) return *std::move(loop);

    Scene scene =
        build_clip_scene(rig_, skin_, &clip, settings_.fps, check_last_frame(clip, std::floor(clip.duration + 0.5)));
    // Frame k at the authored rate is always at k / fps, since goldens are stored at that rate.
    if (loop) {
      scene.notes.push_back(std::format(
          "the loop lasts {:.3f} frames at {} fps, so its last step is uneven; at another --fps it is retimed",
          clip.duration, settings_.fps.format_rate()));
    }
    if (scene.is_looping || !is_resampled) return scene;

    const Timebase timebase(settings_.authored_fps, settings_.fps);
    const Time authored_last_frame =
        std::floor(timebase.convert_to_authored_frames(clip.duration) + 0.5 + motion::kTimeEpsilon);
    scene.last_frame = check_last_frame(clip, resample_last_frame(authored_last_frame, clip.duration, timebase));
    return scene;
  }

  std::vector<Scene> build_scenes_without_layout() const {
    const std::vector<std::string> directory_names = make_directory_names(animation_names_.get_names());
    std::vector<Scene> scenes;
    for (const std::uint32_t index : select_animations()) {
      scenes.emplace_back(build_animation_scene(rig_->skeleton.animations[index])).name = directory_names[index];
    }
    if (scenes.empty()) scenes.emplace_back(build_setup_scene()).name = "setup";
    Fingerprint fingerprint = Fingerprint{}.combine_with(settings_.fps.format_rate());
    for (const SelectedName& skin : settings_.skins) fingerprint = fingerprint.combine_with(skin.name);
    for (Scene& scene : scenes) scene.fingerprint = fingerprint.combine_with(scene.name);
    return scenes;
  }

  Error make_empty_extent_error() const {
    const bool has_unused_skins =
        settings_.skins.empty() && skin_names_.get_count() > (skin_names_.find_index("default") ? 1U : 0U);
    return make_error("nothing is drawn in any frame", has_unused_skins
                                                           ? "the rig's attachments are in skins; for --skin " +
                                                                 suggest_name({}, skin_names_.get_names())
                                                           : "choose an animation and a skin that show an attachment");
  }

  scene::CanvasLayout compute_canvas_layout(const Scene& scene) const {
    const auto& [request, extent] = *scene.bake_info;
    const scene::CanvasLayout layout = request.compute_layout(extent);
    if (std::max(layout.size.width, layout.size.height) > limits::kMaxImageDimension) {
      throw make_error(std::format("the frames of {} would be larger than the limit of {} pixels per side",
                                   quote_text(scene.name), format_thousands(limits::kMaxImageDimension)),
                       "specify a smaller scale, or a size");
    }
    if (!request.origin && !layout.contains_bounds(extent)) {
      const Vec2 required_size = (extent.max - extent.min) * layout.scale;
      throw make_error(
          std::format("at scale {:g} the rig needs {:.0f}x{:.0f} pixels, and would be cropped to {}", layout.scale,
                      std::ceil(required_size.x), std::ceil(required_size.y), format_size(layout.size)),
          R"(specify only the size or only the scale; to crop intentionally, set "origin" in a bake file)");
    }
    return layout;
  }

  BakeSettings settings_;
  spine::ImportContext context_;
  std::shared_ptr<const scene::Rig> rig_;
  NameTable animation_names_;
  NameTable skin_names_;
  std::shared_ptr<const motion::ResolvedSkin> skin_;
};

}  // namespace

bool can_bake(const JsonField& root) { return spine::is_skeleton_export(root) || is_bake_file(root); }

std::vector<Scene> bake_scenes(const JsonField& root, const LoadOptions& options, AssetLoader& assets) {
  return RigBaker(root, options, assets).build_scenes();
}

std::optional<scene::RigSummary> summarize_rig(const std::filesystem::path& file, const LoadOptions& options) {
  spine::reject_binary_export(file);
  assets::AssetCache cache;
  AssetLoader assets(cache);
  const JsonField root = assets.load_json(file);
  if (!spine::is_skeleton_export(root)) return std::nullopt;
  return RigBaker(root, options, assets).build_summary();
}

}  // namespace kadr::load

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "motion/skeleton_instance.h"
#include "raster/draw_list.h"

namespace kadr::scene {

struct Composition;

struct Cel {
  std::shared_ptr<const raster::Texture> texture;
  Affine to_sprite;                                  ///< From texel coordinates; includes the offset of a trimmed cel.
  std::shared_ptr<const raster::TexturedMesh> mesh;  ///< Null unless the sprite has a mesh.
};

/// An immutable list of cels. Copies share the storage.
class CelList {
 public:
  CelList() = default;
  explicit CelList(std::vector<Cel> cels)
      : owner_(std::make_shared<const std::vector<Cel>>(std::move(cels))), cels_(*owner_) {}

  const Cel& operator[](std::size_t index) const { return cels_[index]; }
  const Cel& front() const { return cels_.front(); }
  std::size_t size() const { return cels_.size(); }
  auto begin() const { return cels_.begin(); }
  auto end() const { return cels_.end(); }
  /// Equal for copies of one list.
  const void* get_identity() const { return owner_.get(); }

 private:
  std::shared_ptr<const std::vector<Cel>> owner_;
  std::span<const Cel> cels_;  ///< Avoids an indirection through `owner_` for each draw.
};

/// The textures of a sprite layer or an attachment.
struct Sprite {
  CelList cels;
  Color color = kWhite;  ///< Multiplies the tint.
  raster::Filter filter = raster::Filter::bilinear;
};

/// The layer of the same composition, or the slot of the same skeleton, whose alpha is the mask.
/// Its visibility, tint, opacity and blend mode are ignored.
struct Matte {
  std::uint32_t index = 0;
};

using PolygonTrack = motion::Track<std::vector<Vec2>>;

/// The clipping mask of a layer or slot: none, a polygon in the parent's space, or a matte.
using ClipSource = std::variant<std::monostate, PolygonTrack, Matte>;

/// The line that represents one bone of a stick figure.
struct BoneStroke {
  double width = 0;  ///< 0 hides the bone.
  Color color = kBlack;
};

/// A skeleton and its textures, shared by every layer that uses it.
struct Rig {
  motion::Skeleton skeleton;
  std::vector<Sprite> sprites;           ///< One per attachment; without cels unless the attachment is textured.
  std::vector<ClipSource> slot_clips;    ///< One per slot, or empty.
  std::vector<BoneStroke> bone_strokes;  ///< One per bone, or empty.
};

struct SpriteLayer {
  Sprite sprite;
  std::vector<Vec2> vertices;  ///< The mesh vertices before morphing; empty without a mesh.
  motion::Morph morph;
};

struct SkeletonLayer {
  std::shared_ptr<const Rig> rig;
  std::shared_ptr<const motion::SkeletonInstance> instance;
};

struct Group {
  std::vector<std::uint32_t> layer_indices;  ///< Into `Composition::layers`, back to front.
  bool has_animated_z = false;               ///< If set, `layer_indices` is in file order and each evaluation sorts it.
};

/// An instance of a composition. `source` is composited in isolation and clipped to its size, and the result is
/// then drawn like a sprite of that size.
struct Precomposition {
  std::shared_ptr<const Composition> source;
  motion::Track<Time> local_time;  ///< Maps the time of the containing composition to that of `source`.
};

/// A cel tag that plays from `start` onwards. Layers with different `start` share its keyframes.
struct CelPlayback {
  Time start = 0;
  motion::Track<int> track;  ///< Keyframe times are relative to `start`.
};

/// The half-open interval [`start`, `end`).
struct TimeRange {
  Time start = -motion::kInfiniteTime;
  Time end = motion::kInfiniteTime;

  /// A time within `kTimeEpsilon` of a bound counts as that bound, as it does for a keyframe.
  bool contains_time(Time time) const {
    return start <= time + motion::kTimeEpsilon && time + motion::kTimeEpsilon < end;
  }
};

struct Layer {
  std::string name;
  int parent_index = motion::kNone;
  motion::LayerPose rest_pose;
  motion::LayerTimelines timelines;
  std::shared_ptr<const CelPlayback> cel_playback;  ///< If not null, overrides the cel from its start time.
  std::shared_ptr<const raster::Draw> static_draw;  ///< Set by `precompute_static_draws`, or null.
  TimeRange active_range;                           ///< Outside it the layer draws nothing, even as a matte.
  bool is_screen_space = false;                     ///< Not transformed by the composition's camera.
  ClipSource clip;
  std::variant<Group, std::shared_ptr<const SpriteLayer>, SkeletonLayer, Precomposition> content;

  /// Each returns null unless `content` has that type.
  const Group* get_group() const { return std::get_if<Group>(&content); }
  const SkeletonLayer* get_skeleton() const { return std::get_if<SkeletonLayer>(&content); }
  const SpriteLayer* get_sprite() const {
    const auto* sprite = std::get_if<std::shared_ptr<const SpriteLayer>>(&content);
    return sprite != nullptr ? sprite->get() : nullptr;
  }

  motion::LayerPose evaluate_pose(Time time) const {
    motion::LayerPose pose = rest_pose;
    timelines.apply_to_poses(time, {&pose, 1});
    if (cel_playback && time >= cel_playback->start)
      pose.cel = cel_playback->track.evaluate_at(time - cel_playback->start);
    return pose;
  }
};

}  // namespace kadr::scene

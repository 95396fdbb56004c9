#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <expected>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "assets/name_table.h"
#include "core/color.h"
#include "core/error.h"
#include "core/time.h"
#include "io/json.h"
#include "motion/skeleton.h"

// A Spine export in a form that is independent of its encoding and version. Defaults are applied, references are
// indices, times are seconds, angles are degrees and y points up. A parser guarantees that indices are in range and
// that counts and numbers are within core/limits.h; `build_rig` checks the relations between values.

namespace kadr::spine {

using assets::NameTable;
using io::check_limit;
using io::get_optional_items;
using io::get_optional_members;
using io::JsonField;

inline constexpr const char* kExportRigAgain = "export the rig again";

/// The position of a value in an export. It is the size of a pointer, and is formatted only for an error.
class SourceLocation {
 public:
  SourceLocation(const JsonField& field) : field_(field) {}  // NOLINT(google-explicit-constructor)

  [[nodiscard]] Error make_error(std::string message, std::string fix = kExportRigAgain) const {
    return field_.make_error(std::move(message), std::move(fix));
  }

 private:
  JsonField field_;
};

struct ConstraintData {
  SourceLocation bones_location;
  motion::Constraint constraint;
  motion::ConstraintParameters setup_parameters;
};

/// Physics is not simulated, so only the name is stored, for an error message.
struct PhysicsConstraintData {
  SourceLocation location;
  std::string name;
};

/// Without `influences`, each point is a vertex in the space of the slot's bone. Otherwise each point belongs to
/// the influence with the same index, and is in the space of that influence's bone.
struct VertexData {
  struct Influence {
    std::uint32_t bone_index = 0;
    double weight = 0;
  };

  std::vector<Vec2> points;
  std::vector<Influence> influences;
  std::vector<std::uint32_t> influence_end_offsets;  ///< One per weighted vertex.

  std::size_t get_vertex_count() const { return influences.empty() ? points.size() : influence_end_offsets.size(); }
};

/// Images whose region names end in the numbers from `first_number`, zero-padded to `digit_count` digits.
struct SequenceData {
  int image_count = 1;
  int first_number = 1;
  int digit_count = 0;
  int setup_index = 0;
};

struct ImageData {
  std::string region_name;
  Color color = kWhite;
  std::optional<SequenceData> sequence;
};

/// A rectangle centred on `position`, in the space of the slot's bone.
struct RegionData {
  Vec2 position;
  double angle = 0;
  Vec2 scale;
  Vec2 size;
};

struct MeshData {
  VertexData vertices;
  std::vector<Vec2> uvs;  ///< One per vertex, as fractions of the untrimmed image; v points down.
  std::vector<std::array<std::uint32_t, 3>> triangles;
};

struct LinkedMeshData {
  std::uint32_t source_index = 0;  ///< The attachment that has the geometry.
  std::string source_name;         ///< For an error message.
  bool inherits_timelines = true;  ///< Whether the source's deform and sequence timelines apply.
};

struct ClippingData {
  VertexData vertices;
  int end_slot_index = motion::kNone;
};

struct PathData {
  VertexData vertices;
  bool is_closed = false;
  std::optional<std::vector<double>> cumulative_lengths;  ///< Ascending. Empty for a path with constant speed.
};

/// A bounding box, or a point, which has no vertices. Deform timelines may target it.
struct NonRenderedData {
  VertexData vertices;
};

struct AttachmentData {
  SourceLocation location;
  std::uint32_t slot_index = 0;
  std::variant<RegionData, MeshData, LinkedMeshData, ClippingData, PathData, NonRenderedData> geometry;
  std::optional<ImageData> image;  ///< Set for exactly the regions, meshes and linked meshes.
};

/// The interpolation from a keyframe to the next.
struct Curve {
  enum class Type : std::uint8_t { linear, stepped, bezier };

  Type type = Type::linear;
  /// Bézier control points: x is a fraction of the time interval, and y is relative to this keyframe's value.
  std::array<Vec2, 2> control_points{};
};

template <typename Value>
struct KeyframeData {
  SourceLocation location;
  double seconds = 0;
  Value value{};
  Curve curve;  ///< Ignored for discrete values.
};

/// One channel of one animated item, with at least one keyframe.
template <typename Value, typename Property = std::monostate>
struct TimelineData {
  std::uint32_t target_index = 0;
  Property property{};
  std::vector<KeyframeData<Value>> keyframes;
};

/// Offsets for the coordinates x0, y0, x1, y1... of an attachment's points. For its curve, the value runs from 0 to 1.
struct DeformOffsets {
  std::size_t first_coordinate = 0;
  std::vector<double> offsets;
};

struct SequencePlayback {
  /// In the order of the binary format.
  enum class Mode : std::uint8_t { hold, once, loop, ping_pong, once_reverse, loop_reverse, ping_pong_reverse };

  Mode mode = Mode::hold;
  int first_index = 0;
  double delay_seconds = 0;  ///< The duration of each image.
};

/// Moves a slot by `offset` positions from its index in the setup order.
struct DrawOrderOffset {
  SourceLocation location;
  std::uint32_t slot_index = 0;
  int offset = 0;
};

struct AnimationData {
  std::string name;
  double duration_seconds = 0;  ///< The time of the last keyframe, including those of events and physics.
  /// By bone. Scale values multiply the setup value, and the others are added to it. Angles do not wrap.
  std::vector<TimelineData<double, motion::BoneProperty>> bone_timelines;
  std::vector<TimelineData<int>> inherit_timelines;                          ///< By bone: a `motion::Inherit`.
  std::vector<TimelineData<double, motion::LayerProperty>> color_timelines;  ///< By slot.
  std::vector<TimelineData<int>> attachment_timelines;  ///< By slot: an index into its attachment names, or `kNone`.
  std::vector<TimelineData<double, std::uint32_t>> constraint_timelines;  ///< By constraint and parameter index.
  std::vector<TimelineData<DeformOffsets>> deform_timelines;              ///< By attachment.
  std::vector<TimelineData<SequencePlayback>> sequence_timelines;         ///< By attachment.
  std::vector<KeyframeData<std::vector<DrawOrderOffset>>> draw_order_keyframes;
};

struct SpineDocument {
  std::filesystem::path file;
  std::string version;
  /// The editor's frame rate. An invalid value is an error only for a caller that needs it.
  std::expected<FrameRate, Error> fps = FrameRate{30, 1};

  std::vector<motion::Bone> bones;
  std::vector<motion::BonePose> bone_setup_poses;
  std::vector<motion::Slot> slots;
  std::vector<motion::LayerPose> slot_setup_poses;
  std::vector<ConstraintData> constraints;  ///< In evaluation order.
  std::vector<PhysicsConstraintData> physics_constraints;
  std::vector<AttachmentData> attachments;
  std::vector<motion::Skin> skins;  ///< Including the one named "default", if the export has it.
  std::vector<AnimationData> animations;
};

}  // namespace kadr::spine

#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/fingerprint.h"
#include "core/time.h"
#include "raster/draw_list.h"
#include "scene/canvas_layout.h"
#include "scene/composition.h"

namespace kadr::scene {

class EvaluationObserver;

/// An audio file to mix into video output.
struct AudioClip {
  std::filesystem::path file;
  double start_seconds = 0;
  double volume = 1;
};

/// The timing and visemes of one speech line, for previews.
struct SpeechLineInfo {
  struct Cue {
    double start = 0;  ///< In seconds from the start of the line, as is `end`.
    double end = 0;
    char letter = 'X';
  };

  std::string name;
  std::filesystem::path audio_path;  ///< Empty if the line has only cues.
  double start_seconds = 0;
  double duration_seconds = 0;
  std::vector<Cue> cues;  ///< Empty if only the loudness is used.
};

/// A root composition and its output settings, with every default and reference resolved.
struct Scene : Composition {
  /// The file's stem, or "stem/animation" for a baked rig. Valid as a relative directory path.
  std::string name;
  FrameRate fps;
  int last_frame = 0;
  bool is_looping = false;  ///< `last_frame` repeats frame 0 and is not rendered.
  bool is_opaque = false;   ///< The background is opaque, so outputs need no alpha channel.
  Vec2 origin;              ///< The canvas position of a baked rig's origin.
  std::optional<BakeInfo> bake_info;

  std::vector<int> golden_frames;  ///< Ascending; empty selects every frame.
  std::vector<AudioClip> audio;
  std::vector<SpeechLineInfo> speech;
  std::vector<std::string> notes;  ///< Informational messages from loading, one sentence each.

  Fingerprint fingerprint;  ///< Hashes every input's content, the options that affect pixels and kadr's version.
  std::vector<std::filesystem::path> input_paths;

  /// Whether this is one animation of a rig with a computed canvas layout, so that `origin` is meaningful.
  bool is_baked() const { return bake_info.has_value(); }
  CanvasLayout get_canvas_layout() const { return {size, origin, screen_to_canvas.x_axis.x}; }
  /// For a baked rig only. `layout.size` may differ from `size` only if there is no background image.
  void set_canvas_layout(const CanvasLayout& layout) {
    size = layout.size;
    origin = layout.origin;
    screen_to_canvas = layout.get_canvas_transform();
    fingerprint = fingerprint.combine_with(layout.format_layout());
  }

  int get_frame_count() const { return is_looping ? std::max(last_frame, 1) : last_frame + 1; }
};

/// Replaces `output` with the draws of `composition` at `time`, background first. `time` is any finite number of
/// frames. The result depends only on `composition` and `time`, and points into the textures of `composition`.
void build_draw_list(const Composition& composition, Time time, raster::DrawList& output,
                     EvaluationObserver* observer = nullptr);

raster::DrawList build_draw_list(const Composition& composition, Time time);

}  // namespace kadr::scene

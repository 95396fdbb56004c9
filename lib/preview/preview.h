#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "image/bitmap.h"
#include "inspect/inspection.h"

namespace kadr::preview {

struct PreviewOptions {
  enum class Kind : std::uint8_t { contact_sheet, onion, curves };

  Kind kind = Kind::contact_sheet;
  std::optional<FrameRange> frames;
  int max_frame_count = 30;  ///< The maximum number of frames to show.
  bool show_bones = false;
  bool show_meshes = false;
  std::vector<std::string> layer_names;  ///< The layers that get overlays, curves or SVG paths; empty selects all.
  bool force = false;
};

/// Writes a PNG of `options.kind`, or the skeleton paths if the extension of `file` is .svg.
void write_preview(const scene::Scene& scene, const std::filesystem::path& file, const PreviewOptions& options);

/// A grid of numbered frames.
image::RgbaImage render_contact_sheet(const scene::Scene& scene, const PreviewOptions& options);

/// The sampled frames superimposed: static draws once, and animated draws as tinted translucent copies.
image::RgbaImage render_onion_skin(const scene::Scene& scene, const PreviewOptions& options);

/// Plots speech, angles, morph weights and positions against the frame number.
image::RgbaImage render_curve_plot(const scene::Scene& scene, const PreviewOptions& options);

/// An SVG document with one continuous path per skeleton and sampled frame.
std::string format_skeleton_svg(const scene::Scene& scene, const PreviewOptions& options);

/// Returns at most `max_count` frames at a constant integer step, so that spacing shows speed, then `range.last`.
std::vector<int> sample_frames(FrameRange range, int max_count);

/// Samples `options.frames`, by default the whole scene, down to `options.max_frame_count` frames.
std::vector<int> select_preview_frames(const scene::Scene& scene, const PreviewOptions& options);

std::vector<inspect::InspectedLayer> inspect_selected_layers(const scene::Scene& scene, int frame,
                                                             const PreviewOptions& options);

}  // namespace kadr::preview

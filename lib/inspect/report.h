#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "scene/rig_summary.h"
#include "scene/scene.h"

namespace kadr::inspect {

/// Receives consecutive chunks of a report.
using TextSink = std::function<void(std::string_view)>;

/// Appends the shortest round-trip form of `number` to `text`, with an exponent only if its magnitude is outside
/// [1e-4, 1e16). Writes -0 as 0.
void append_number(double number, std::string& text);

/// Writes one JSON object: the scene's settings, then one line per frame. Memory use is independent of `frames`.
void write_inspection_json(const scene::Scene& scene, FrameRange frames, const TextSink& write);

/// Writes a human-readable report: the scene's settings and layers, then `frames`, by default the first and last.
void write_inspection_text(const scene::Scene& scene, const std::optional<FrameRange>& frames, const TextSink& write);

std::string format_rig_summary_json(const scene::RigSummary& rig);
std::string format_rig_summary_text(const scene::RigSummary& rig);

}  // namespace kadr::inspect

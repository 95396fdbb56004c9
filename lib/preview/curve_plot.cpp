#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "preview/canvas.h"
#include "preview/curves.h"
#include "render/schedule.h"
#include "speech/loudness.h"
#include "text/text_layout.h"

namespace kadr::preview {
namespace {

constexpr int kPlotPageWidth = 1400;
constexpr int kPlotLeft = 84;
constexpr int kPlotRight = kPlotPageWidth - 190;
constexpr int kPanelTitleHeight = 28;
constexpr int kPanelAxisHeight = 36;
constexpr int kCurvePanelHeight = 220;
constexpr int kSpeechPanelHeight = 130;
constexpr int kCueStripHeight = 22;
constexpr std::size_t kMaxPanelCount = 12;
constexpr TextStyle kTickStyle{11, kSecondaryColor};

constexpr std::array kCurveColors{make_hex_color(0x2563eb), make_hex_color(0xf07514), make_hex_color(0x16a34a),
                                  make_hex_color(0xdc2626), make_hex_color(0x9333ea), make_hex_color(0x0ea5b7),
                                  make_hex_color(0xdb4fa0), make_hex_color(0x8a5a2b), make_hex_color(0xb5a300),
                                  make_hex_color(0x475569)};

/// Maps [`min_value`, `max_value`] linearly to page coordinates.
struct PlotAxis {
  double min_value = 0;
  double max_value = 1;
  double min_pixel = 0;
  double max_pixel = 1;

  double map_value(double value) const {
    return min_pixel + (value - min_value) / (max_value - min_value) * (max_pixel - min_pixel);
  }

  /// Returns multiples of a round step that is at least `min_step` and spans at least `min_spacing` pixels.
  std::vector<double> compute_ticks(double min_spacing, double min_step, bool is_angle = false) const {
    const double target_step = (max_value - min_value) * min_spacing / std::abs(max_pixel - min_pixel);
    double step = min_step;
    for (int i = 0; step < target_step; ++i) step *= i % 3 == 1 ? 2.5 : 2;
    if (is_angle && target_step > 10) {
      for (step = 15; step < target_step;) step = step == 30 ? 45 : step * 2;
    }
    std::vector<double> values;
    const double first = std::ceil(min_value / step);
    for (int i = 0; i < 100 && (first + i) * step <= max_value; ++i) values.push_back((first + i) * step + 0.0);
    return values;
  }
};

/// Draws a panel's title and frame axis from `top` down, and returns the rectangle for its content.
PixelRect begin_panel(Canvas& page, const PlotAxis& frame_axis, int top, int height, std::string_view title,
                      std::string_view unit) {
  const std::string truncated_title = text::truncate_text(title, 15, 700);
  page.draw_text(truncated_title, make_point(kPlotLeft, top + 18), {15});
  page.draw_text(unit, make_point(kPlotLeft + text::measure_text_width(truncated_title, 15) + 12, top + 18),
                 {12, kSecondaryColor});
  const PixelRect rect{kPlotLeft, top + kPanelTitleHeight, kPlotRight, top + kPanelTitleHeight + height};
  page.fill_rect(rect, make_hex_color(0xf7f8fa));
  for (const double frame : frame_axis.compute_ticks(56, 1)) {
    const int x = static_cast<int>(frame_axis.map_value(frame));
    page.fill_rect({x, rect.top, x + 1, rect.bottom + 4}, kGridColor);
    page.draw_text(std::format("{:.0f}", frame), make_point(x, rect.bottom + 17),
                   {kTickStyle.size, kSecondaryColor, TextAlignment::center});
  }
  page.draw_text("frame k", make_point(kPlotRight + 30, rect.bottom + 17), kTickStyle);
  return rect;
}

PlotAxis compute_value_axis(const CurvePanel& panel, const PixelRect& rect) {
  Bounds range;
  if (panel.quantity == CurvePanel::Quantity::weight) range = {{0, 0}, {0, 1}};
  for (const Curve& curve : panel.curves) {
    for (const double value : curve.values) range.expand_to_include(Vec2{0, value});
  }
  const double margin = std::max((range.max.y - range.min.y) * 0.06, 0.01);
  return {range.min.y - margin, range.max.y + margin, static_cast<double>(rect.bottom), static_cast<double>(rect.top)};
}

void draw_curve_panel(Canvas& page, const PlotAxis& frame_axis, int top, const CurvePanel& panel,
                      std::span<const int> frames) {
  constexpr std::array kUnits{"morph weights", "angles, degrees", "position, pixels"};
  const PixelRect rect =
      begin_panel(page, frame_axis, top, kCurvePanelHeight, panel.title, kUnits[std::to_underlying(panel.quantity)]);
  const PlotAxis axis = compute_value_axis(panel, rect);
  for (const double value : axis.compute_ticks(28, 0.01, panel.quantity == CurvePanel::Quantity::angle)) {
    const int y = static_cast<int>(axis.map_value(value));
    page.fill_rect({rect.left - 4, y, rect.right, y + 1}, kGridColor);
    page.draw_text(std::format("{:.7g}", value), make_point(rect.left - 8, y + 4),
                   {kTickStyle.size, kSecondaryColor, TextAlignment::right});
  }
  for (std::size_t i = 0; i < panel.curves.size(); ++i) {
    const Curve& curve = panel.curves[i];
    const Color& color = kCurveColors[i % kCurveColors.size()];
    std::vector<Vec2> points(frames.size());
    for (std::size_t k = 0; k < frames.size(); ++k)
      points[k] = {frame_axis.map_value(frames[k]), axis.map_value(curve.values[k])};
    page.draw_polyline(points, 1.8, color);
    if (std::ssize(frames) * 12 < rect.get_width()) page.draw_dots(points, 5, color);

    const Vec2 legend_position = make_point(rect.right + 16, rect.top + 10 + 20 * static_cast<double>(i));
    page.draw_polyline(std::array{legend_position, legend_position + Vec2{16, 0}}, 3, color);
    page.draw_text(text::truncate_text(curve.name, 12, 136), legend_position + Vec2{24, 4}, {12});
  }
}

/// Draws the peak amplitude of each pixel column, symmetric about the horizontal centre line.
void draw_waveform(Canvas& page, const PlotAxis& seconds_axis, const PixelRect& rect,
                   const speech::Loudness& loudness) {
  std::vector<float> column_peaks(rect.get_width(), -1);
  float max_peak = 1e-6F;
  const auto compute_column = [&](std::size_t tick) {
    return std::clamp<double>(seconds_axis.map_value(static_cast<double>(tick) / speech::kTicksPerSecond) - rect.left,
                              0, rect.get_width());
  };
  for (std::size_t tick = 0; tick < loudness.peaks.size(); ++tick) {
    max_peak = std::max(max_peak, loudness.peaks[tick]);
    for (auto x = static_cast<int>(compute_column(tick)); x < compute_column(tick + 1); ++x)
      column_peaks[x] = std::max(column_peaks[x], loudness.peaks[tick]);
  }
  raster::StrokeDraw bars;
  for (int x = 0; x < rect.get_width(); ++x) {
    if (column_peaks[x] < 0) continue;
    const Vec2 middle = make_point(rect.left + x + 0.5, (rect.top + rect.bottom) / 2.0);
    const Vec2 amplitude{0, column_peaks[x] / max_peak * (rect.get_height() / 2.0 - 4)};
    bars.lines.push_back({middle - amplitude, middle + amplitude, 1});
  }
  page.draw_lines(std::move(bars), make_hex_color(0x5b7fc7));
}

void draw_cues(Canvas& page, const PlotAxis& seconds_axis, const PixelRect& strip, const scene::SpeechLineInfo& line) {
  const auto compute_x = [&](double seconds) {
    return static_cast<int>(std::clamp<double>(seconds_axis.map_value(seconds), strip.left, strip.right));
  };
  for (const scene::SpeechLineInfo::Cue& cue : line.cues) {
    const PixelRect cue_rect{compute_x(cue.start) + 1, strip.top, compute_x(cue.end), strip.bottom};
    if (cue_rect.is_empty()) continue;
    const bool is_rest = cue.letter == 'X';
    page.fill_rect(cue_rect, is_rest ? kGridColor
                                     : kCurveColors[static_cast<std::size_t>(cue.letter - 'A') % kCurveColors.size()]);
    if (cue_rect.get_width() < 9) continue;
    page.draw_text({&cue.letter, 1}, make_point((cue_rect.left + cue_rect.right) / 2.0, cue_rect.bottom - 7),
                   {12, is_rest ? kSecondaryColor : kBackgroundColor, TextAlignment::center});
  }
}

void draw_speech_panel(Canvas& page, const PlotAxis& frame_axis, int top, const scene::SpeechLineInfo& line,
                       FrameRate fps) {
  PixelRect rect = begin_panel(page, frame_axis, top, kSpeechPanelHeight, line.name,
                               line.cues.empty() ? "speech" : "speech and mouth cues");
  const PlotAxis seconds_axis{fps.convert_to_seconds(frame_axis.min_value) - line.start_seconds,
                              fps.convert_to_seconds(frame_axis.max_value) - line.start_seconds, frame_axis.min_pixel,
                              frame_axis.max_pixel};
  if (!line.cues.empty()) {
    rect.bottom -= kCueStripHeight;
    draw_cues(page, seconds_axis, {rect.left, rect.bottom, rect.right, rect.bottom + kCueStripHeight}, line);
  }
  if (!line.audio_path.empty()) draw_waveform(page, seconds_axis, rect, speech::measure_loudness(line.audio_path));
}

}  // namespace

image::RgbaImage render_curve_plot(const scene::Scene& scene, const PreviewOptions& options) {
  const FrameRange range = render::select_frames(scene, options.frames);
  const std::vector<int> frames = sample_frames(range, kPlotRight - kPlotLeft);
  const std::vector<CurvePanel> panels = sample_curves(scene, frames, options);
  std::vector<const scene::SpeechLineInfo*> lines;
  for (const scene::SpeechLineInfo& line : scene.speech) {
    const bool overlaps_range = line.start_seconds <= scene.fps.convert_to_seconds(range.last) &&
                                line.start_seconds + line.duration_seconds >= scene.fps.convert_to_seconds(range.first);
    if (overlaps_range) lines.push_back(&line);
  }
  if (panels.empty() && lines.empty()) {
    throw Error({.location = escape_control_characters(scene.name),
                 .message = std::format(
                     "no angle, morph weight or position changes in frames {}-{}, so there is nothing to plot",
                     range.first, range.last),
                 .fix = "omit --curves to preview the frames"});
  }

  const std::size_t speech_panel_count = std::min(lines.size(), kMaxPanelCount / 2);
  const std::size_t curve_panel_count = std::min(panels.size(), kMaxPanelCount - speech_panel_count);
  const std::size_t omitted_count = lines.size() + panels.size() - speech_panel_count - curve_panel_count;
  constexpr int kSpeechPanelStride = kPanelTitleHeight + kSpeechPanelHeight + kPanelAxisHeight;
  constexpr int kCurvePanelStride = kPanelTitleHeight + kCurvePanelHeight + kPanelAxisHeight;
  const std::size_t panels_height = speech_panel_count * kSpeechPanelStride + curve_panel_count * kCurvePanelStride;
  Canvas page =
      make_page(scene, frames, {kPlotPageWidth, static_cast<int>(panels_height) + (omitted_count > 0 ? 36 : 0)});

  const PlotAxis frame_axis{static_cast<double>(range.first), std::max(range.last, range.first + 1) + 0.0, kPlotLeft,
                            kPlotRight};
  int top = kHeadingHeight;
  for (std::size_t i = 0; i < speech_panel_count; ++i, top += kSpeechPanelStride)
    draw_speech_panel(page, frame_axis, top, *lines[i], scene.fps);
  for (std::size_t i = 0; i < curve_panel_count; ++i, top += kCurvePanelStride)
    draw_curve_panel(page, frame_axis, top, panels[i], frames);
  if (omitted_count > 0) {
    page.draw_text(
        format_count(static_cast<long long>(omitted_count), "more plot") + " left out: choose with --layer or --frames",
        make_point(kPlotLeft, top + 14), {13, kSecondaryColor});
  }
  return page.render_image();
}

}  // namespace kadr::preview

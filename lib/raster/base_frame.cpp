#include "raster/base_frame.h"

#include <algorithm>
#include <cassert>
#include <cstring>
#include <utility>

#include "raster/compositor.h"

namespace kadr::raster {
namespace {

constexpr std::size_t kNoMatch = DrawMatcher::kNoMatch;

DrawList find_common_draws(std::span<const DrawList> samples, PixelSize size) {
  assert(!samples.empty());
  DrawList draws(std::from_range, skip_occluded_draws(samples.front(), size));
  for (const DrawList& sample : samples.subspan(1)) {
    DrawList common_draws;
    for (const std::size_t index : DrawMatcher(draws).match_draws(skip_occluded_draws(sample, size))) {
      if (index != kNoMatch) common_draws.push_back(std::move(draws[index]));
    }
    draws = std::move(common_draws);
  }
  return draws;
}

template <typename Input, typename Output>
void copy_columns(const Input* input_row, int left, int right, Output* output_row) {
  static_assert(sizeof(Input) == sizeof(Output));
  std::memcpy(output_row + left, input_row + left, (right - left) * sizeof(Output));
}

/// Copies `rect`, clipped to `output`, from the canvas rows `get_row(y)`.
template <typename GetRow>
void copy_rect(const PixelRect& rect, GetRow get_row, image::ImageView output) {
  const PixelRect clipped = rect & output.get_bounds();
  if (clipped.is_empty()) return;
  for (int y = clipped.top; y < clipped.bottom; ++y)
    std::copy_n(get_row(y) + clipped.left, clipped.get_width(), output.get_span(y, clipped.left, clipped.right).data());
}

}  // namespace

/// What to composite for one frame, and where.
struct BaseFrame::Plan {
  image::Region damage;
  std::vector<PreparedDraw> dynamic_draws;      ///< The draws that the base frame lacks.
  std::vector<const PreparedDraw*> draw_order;  ///< Into `dynamic_draws` and `prepared_draws_`, back to front.
  bool starts_from_backdrop = false;            ///< `draw_order` omits the backdrop's draws.
  bool occludes_base_frame = false;

  /// For each band, the draws that intersect its damage.
  std::vector<std::vector<const PreparedDraw*>> bin_draws() const {
    std::vector<std::vector<const PreparedDraw*>> bins(damage.get_band_count());
    for (const PreparedDraw* draw : draw_order) {
      if (draw->bounds.is_empty()) continue;
      const image::SegmentMask columns =
          damage.get_segment_layout().get_range_mask(draw->bounds.left, draw->bounds.right);
      for (int index = draw->bounds.top / image::kBandHeight; index * image::kBandHeight < draw->bounds.bottom;
           ++index) {
        if ((damage.get_band_mask(index) & columns) != 0) bins[index].push_back(draw);
      }
    }
    return bins;
  }
};

BaseFrame::BaseFrame(std::span<const DrawList> samples, PixelSize size)
    : size_(size),
      draws_(find_common_draws(samples, size)),
      matcher_(draws_),
      rows_(size, [&](const image::BaseFrameRows::RowSink& sink) { rasterize_rows(draws_, size, sink); }),
      backdrop_draw_count_(draws_.size()) {
  for (const DrawList& sample : samples) {
    const std::span<const Draw> prefix = std::span(draws_).first(backdrop_draw_count_);
    backdrop_draw_count_ = std::ranges::mismatch(prefix, skip_occluded_draws(sample, size)).in1 - prefix.begin();
  }
  DrawPreparer preparer(size);
  for (const Draw& draw : draws_) prepared_draws_.push_back(preparer.prepare_draw(draw));
  // An opaque base frame without foreground draws is its own backdrop.
  if (backdrop_draw_count_ > 0 && (backdrop_draw_count_ < draws_.size() || !rows_.is_opaque())) {
    backdrop_ = rasterize_premultiplied({draws_.begin(), draws_.begin() + backdrop_draw_count_}, size);
  }
}

BaseFrame::Plan BaseFrame::build_plan(const DrawList& draws, int filter_margin) const {
  const std::span<const Draw> visible_draws = skip_occluded_draws(draws, size_);
  const std::vector<std::size_t> indices = matcher_.match_draws(visible_draws);
  std::size_t common_prefix_length = 0;
  while (common_prefix_length < indices.size() && indices[common_prefix_length] == common_prefix_length)
    ++common_prefix_length;

  Plan plan{image::Region(size_)};
  plan.starts_from_backdrop = backdrop_draw_count_ > 0 && backdrop_draw_count_ <= common_prefix_length;
  plan.dynamic_draws.reserve(std::ranges::count(indices, kNoMatch));  // Keeps the pointers to them valid.
  DrawPreparer preparer(size_);
  std::size_t next_index = plan.starts_from_backdrop ? backdrop_draw_count_ : 0;
  const auto remove_base_draws_before = [&](std::size_t end_index) {
    for (; next_index < end_index; ++next_index)
      add_draw_damage(prepared_draws_[next_index], filter_margin, plan.damage);
  };
  for (std::size_t i = next_index; i < visible_draws.size(); ++i) {
    if (indices[i] == kNoMatch) {
      plan.draw_order.push_back(&plan.dynamic_draws.emplace_back(preparer.prepare_draw(visible_draws[i])));
      add_draw_damage(plan.dynamic_draws.back(), filter_margin, plan.damage);
    } else {
      remove_base_draws_before(indices[i]);
      plan.draw_order.push_back(&prepared_draws_[next_index++]);
    }
  }
  remove_base_draws_before(prepared_draws_.size());
  plan.occludes_base_frame =
      !indices.empty() && indices[0] == kNoMatch && plan.draw_order[0]->occludes_rect(PixelRect::from_size(size_));
  return plan;
}

void BaseFrame::initialize_pixels(const Plan& plan, const PixelRect& rect, Band& band) const {
  if (plan.occludes_base_frame) return;
  if (!plan.starts_from_backdrop) return band.clear_rect(rect);
  for (int y = rect.top; y < rect.bottom; ++y) {
    if (backdrop_.get_pixels().empty()) {
      copy_columns(rows_[y], rect.left, rect.right, band.get_row(y));
    } else {
      copy_columns(backdrop_.get_row(y).data(), rect.left, rect.right, band.get_row(y));
    }
  }
}

void BaseFrame::execute_plan(const Plan& plan, RasterContext& context, const BandSink& sink) const {
  assert(sink.filter_margin == 0 || sink.filter_margin == 1);
  Band& band = context.band;
  const std::vector<std::vector<const PreparedDraw*>> bins = plan.bin_draws();
  const image::SegmentLayout& segments = plan.damage.get_segment_layout();
  const bool is_opaque = plan.occludes_base_frame || (plan.starts_from_backdrop && backdrop_.get_pixels().empty());

  for (int index = 0; index < plan.damage.get_band_count(); ++index) {
    const image::SegmentMask damage = plan.damage.get_band_mask(index);
    if (damage == 0) continue;
    const int top = index * image::kBandHeight;
    const int bottom = std::min(top + image::kBandHeight, size_.height);
    band.set_band_position(top, size_.width);

    if (top == 0) {
      band.clear_rect({0, -1, size_.width, 0});
    } else if (sink.filter_margin > 0) {
      // The row above is the base frame's, except in the damage of the previous band, which is still in the buffer.
      segments.for_each_run(plan.occludes_base_frame ? 0 : damage, [&](int left, int right) {
        copy_columns(rows_[top - 1], std::max(left - 1, 0), right, band.get_row(top - 1));
      });
      segments.for_each_run(plan.damage.get_band_mask(index - 1), [&](int left, int right) {
        copy_columns(band.get_row(top + image::kBandHeight - 1), left, right, band.get_row(top - 1));
      });
    }

    segments.for_each_run(damage, [&](int left, int right) {
      const PixelRect clip_rect{left, top, right, bottom};
      initialize_pixels(plan, clip_rect, band);
      context.compositor.composite_draws(bins[index], band, clip_rect);
      for (int y = top; y < bottom; ++y) {
        if (!is_opaque) unpremultiply_row(band.get_row(y) + left, right - left);
        if (left > 0 && sink.filter_margin > 0) copy_columns(rows_[y], left - 1, left, band.get_row(y));
      }
    });
    sink.consume_band({top, bottom, damage, plan.occludes_base_frame, reinterpret_cast<const Rgba*>(band.get_row(top)),
                       band.get_stride()});
  }
}

void BaseFrame::copy_damage(const Plan& plan, RasterContext& context, image::ImageView output) const {
  const auto copy_band = [&](const image::DamagedBand& band) {
    plan.damage.get_segment_layout().for_each_run(band.damage, [&](int left, int right) {
      copy_rect({left, band.top, right, band.bottom}, [&](int y) { return band.get_row(y); }, output);
    });
  };
  execute_plan(plan, context, {.consume_band = copy_band});
}

void BaseFrame::render_bands(const DrawList& draws, RasterContext& context, const BandSink& sink) const {
  execute_plan(build_plan(draws, sink.filter_margin), context, sink);
}

void BaseFrame::render_region(const DrawList& draws, const image::Region& region, RasterContext& context,
                              image::ImageView output) const {
  Plan plan = build_plan(draws, 0);
  plan.damage &= region;
  image::Region undamaged_region = region;
  undamaged_region -= plan.damage;
  undamaged_region.for_each_rect(
      [&](const PixelRect& rect) { copy_rect(rect, [&](int y) { return rows_[y]; }, output); });
  copy_damage(plan, context, output);
}

image::RgbaImage BaseFrame::render_image(const DrawList& draws, const PixelRect& rect, RasterContext& context) const {
  assert((rect & PixelRect::from_size(size_)) == rect);
  auto output = image::RgbaImage::from_rows(rect.get_size(), [&](int y) { return rows_[rect.top + y] + rect.left; });
  copy_damage(build_plan(draws, 0), context, {output, rect.left, rect.top});
  return output;
}

}  // namespace kadr::raster

#include "raster/band_compositor.h"

#include <variant>

#include "core/overloaded.h"

namespace kadr::raster {

template <typename ConsumeBand>
void BandCompositor::composite_group(const PreparedGroup& group, const Band& parent_band, const PixelRect& clip_rect,
                                     ConsumeBand consume_band) {
  if (depth_ == group_stack_.size()) group_stack_.emplace_back();
  auto& [band, draws] = group_stack_[depth_++];
  band.set_band_position(parent_band.get_top(), parent_band.get_width());
  band.clear_rect(clip_rect);
  draws.clear();
  for (const PreparedDraw& draw : group.draws) draws.push_back(&draw);
  composite_draws(draws, band, clip_rect);
  consume_band(band);
  --depth_;
}

void BandCompositor::composite_draws(std::span<const PreparedDraw* const> draws, Band& band,
                                     const PixelRect& clip_rect) {
  for (auto next = draws.begin(); next != draws.end();) {
    const auto first = next++;
    if (!(*first)->mask) {
      composite_draw(**first, band, nullptr, clip_rect);
      continue;
    }
    while (next != draws.end() && (*next)->mask == (*first)->mask) ++next;
    composite_masked_draws({first, next}, band, clip_rect);
  }
}

void BandCompositor::composite_masked_draws(std::span<const PreparedDraw* const> draws, Band& band,
                                            const PixelRect& clip_rect) {
  PixelRect mask_rect;
  for (const PreparedDraw* draw : draws) mask_rect = mask_rect | (draw->bounds & clip_rect);
  if (mask_rect.is_empty()) return;
  composite_group(*draws.front()->mask, band, mask_rect, [&](const Band& mask) {
    for (const PreparedDraw* draw : draws) composite_draw(*draw, band, &mask, mask_rect);
  });
}

void BandCompositor::composite_draw(const PreparedDraw& draw, Band& band, const Band* mask,
                                    const PixelRect& clip_rect) {
  const PixelRect rect = draw.bounds & clip_rect;
  if (rect.is_empty()) return;
  const auto blit_group = [&](const Band& group_band) {
    blitter_.set_target(band, mask, rect, draw.parameters);
    blitter_.add_rows(rect.top, rect.bottom, SpanKind::covered, [&](int) { return Columns{rect.left, rect.right}; });
    blitter_.blend_batch(BandSource{&group_band});
  };
  const auto blit_texture = [&](const auto& content) {
    blitter_.set_target(band, mask, rect, draw.parameters);
    content.blit_spans(blitter_);
  };
  const auto fill_shape = [&](const auto& rasterize_coverage) {
    blitter_.set_target(band, mask, rect, {.blend = draw.parameters.blend});
    rasterize_coverage();
    blitter_.add_coverage_spans(draw.parameters.light.a == 255 ? SpanKind::opaque : SpanKind::covered);
    blitter_.blend_batch(SolidSource{draw.parameters.light});
  };
  std::visit(Overloaded{
                 [&](const PreparedGroup& group) { composite_group(group, band, rect, blit_group); },
                 [&](const PreparedSprite& sprite) { blit_texture(sprite); },
                 [&](const PreparedMesh& mesh) { blit_texture(mesh); },
                 [&](const StrokeDraw* stroke) { fill_shape([&] { rasterize_stroke(*stroke, blitter_); }); },
                 [&](const PolygonDraw* polygon) {
                   fill_shape([&] { rasterize_polygon(*polygon, winding_rows_, blitter_); });
                 },
             },
             draw.content);
}

}  // namespace kadr::raster

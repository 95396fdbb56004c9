#include "motion/morph.h"

#include <algorithm>
#include <cstddef>

namespace kadr::motion {
namespace {

double compute_lip_closure(std::span<const ChannelPose> channels) {
  // The lips close fully even at low channel weights; the closure decreases only below this weight.
  constexpr double kFullClosureWeight = 0.25;
  double closure = 0;
  for (const ChannelPose& channel : channels) {
    closure = std::max(closure, channel.closure * std::min(channel.weight / kFullClosureWeight, 1.0));
  }
  return closure;
}

}  // namespace

MorphWeights compute_morph_weights(const Morph& morph, std::span<const ChannelPose> channels) {
  MorphWeights weights;
  double total_weight = 0;
  double resting_weight = 0;
  const auto add_weight = [&](int target, double weight) {
    if (target == kNeutralTarget || weight == 0 || (weight < 0 && !morph.is_additive)) return;
    total_weight += weight;
    if (target == kRestingMouthTarget) {
      resting_weight += weight;
    } else if (const auto entry = std::ranges::find(weights.targets, target, &MorphWeights::TargetWeight::target);
               entry != weights.targets.end()) {
      entry->weight += weight;
    } else {
      weights.targets.push_back({target, weight});
    }
  };
  for (const ChannelPose& channel : channels) {
    add_weight(channel.target, channel.weight * (1 - channel.next_weight));
    add_weight(channel.next_target, channel.weight * channel.next_weight);
  }

  weights.neutral = 1 - total_weight + resting_weight;
  if (total_weight >= 1 && !morph.is_additive) {
    const double scale = (1 - kMinNeutralWeight) / total_weight;
    weights.neutral = kMinNeutralWeight + resting_weight * scale;
    for (MorphWeights::TargetWeight& entry : weights.targets) entry.weight *= scale;
  }
  return weights;
}

void apply_morph(const Morph& morph, std::span<const ChannelPose> channels, std::span<Vec2> points) {
  const double closure = compute_lip_closure(channels);
  const auto mouth_offsets =
      std::span(morph.closed_mouth.offsets).first(closure > 0 ? morph.closed_mouth.offsets.size() : 0);
  std::vector<Vec2> closed_points;
  closed_points.reserve(mouth_offsets.size());
  for (const auto& [point_index, delta] : mouth_offsets) closed_points.push_back(points[point_index] + delta);

  for (const auto& [target, weight] : compute_morph_weights(morph, channels).targets) {
    morph.targets[target].add_to_points(points, weight);
  }
  for (std::size_t i = 0; i < mouth_offsets.size(); ++i) {
    Vec2& point = points[mouth_offsets[i].point_index];
    point = point * (1 - closure) + closed_points[i] * closure;
  }
}

}  // namespace kadr::motion

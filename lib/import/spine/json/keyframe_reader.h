#pragma once

#include <cassert>
#include <cstddef>
#include <format>
#include <vector>

#include "import/spine/json/parse_state.h"

namespace kadr::spine {

/// The keyframe array of one JSON timeline, which may hold several channels.
class KeyframeReader {
 public:
  KeyframeReader(const JsonField& timeline, Version version) : version_(version) {
    for (const JsonField& field : timeline.get_items()) {
      Keyframe& keyframe = keyframes_.emplace_back(field, field.get_number_or("time", 0));
      const auto curve = field.find_member("curve");
      if (!curve) continue;
      if (curve->is_string()) {
        keyframe.is_stepped = curve->get_enum<bool>({{"stepped", true}, {"linear", false}});
      } else if (version == Version::v3_8 && curve->is_number()) {
        keyframe.bezier_numbers = {curve->get_number(), field.get_number_or("c2", 0), field.get_number_or("c3", 1),
                                   field.get_number_or("c4", 1)};
      } else {
        for (const JsonField& number : curve->get_items()) keyframe.bezier_numbers.push_back(number.get_number());
      }
    }
  }

  bool is_empty() const { return keyframes_.empty(); }

  /// Returns stepped keyframes. Calls `read_value` with each keyframe's object, in order.
  auto read_discrete(const auto& read_value) const {
    std::vector<KeyframeData<decltype(read_value(keyframes_[0].field))>> keyframes;
    keyframes.reserve(keyframes_.size());
    for (const Keyframe& keyframe : keyframes_) {
      keyframes.push_back({keyframe.field, keyframe.seconds, read_value(keyframe.field), {Curve::Type::stepped}});
    }
    return keyframes;
  }

  /// Like `read_discrete`, with the curves of the channel at `channel_index`.
  std::vector<KeyframeData<double>> read_channel(std::size_t channel_index, const auto& read_value) const {
    std::vector<KeyframeData<double>> keyframes = read_discrete(read_value);
    for (std::size_t i = 0; i + 1 < keyframes.size(); ++i) {
      keyframes[i].curve = normalize_curve(i, channel_index, keyframes[i].value, keyframes[i + 1].value);
    }
    return keyframes;
  }

  /// The curve of one channel from the keyframe at `index`, which is not the last, to the next.
  Curve normalize_curve(std::size_t index, std::size_t channel_index, double start_value, double end_value) const {
    assert(index + 1 < keyframes_.size());
    const auto& [field, seconds, is_stepped, numbers] = keyframes_[index];
    const double interval = keyframes_[index + 1].seconds - seconds;
    if (numbers.empty() || interval <= 0) return {is_stepped ? Curve::Type::stepped : Curve::Type::linear};
    const std::size_t offset = version_ == Version::v3_8 ? 0 : 4 * channel_index;
    if (numbers.size() < offset + 4) {
      throw field["curve"].make_error(
          std::format(R"("curve" has {} numbers, but requires 4 per channel)", numbers.size()), kExportRigAgain);
    }
    const auto normalize_point = [&](std::size_t i) {
      if (version_ == Version::v3_8) return Vec2{numbers[i], numbers[i + 1] * (end_value - start_value)};
      return Vec2{(numbers[i] - seconds) / interval, numbers[i + 1] - start_value};
    };
    return {Curve::Type::bezier, {normalize_point(offset), normalize_point(offset + 2)}};
  }

 private:
  struct Keyframe {
    JsonField field;
    double seconds = 0;
    bool is_stepped = false;
    /// 3.8 has four numbers for all channels, as fractions of the interval. 4.x has four per channel, in
    /// seconds and absolute values.
    std::vector<double> bezier_numbers;
  };

  std::vector<Keyframe> keyframes_;
  Version version_;
};

}  // namespace kadr::spine

#pragma once

#include <functional>
#include <utility>

#include "encode/animation_encoder.h"

namespace kadr::encode {

/// Passes each frame to `write_frame` as straight RGBA rows, converted to `settings.limits`. It retains the previous
/// frame, so only the damage is read, converted and copied.
class RawEncoder : public AnimationEncoder {
 public:
  RawEncoder(EncoderSettings settings, std::function<void(ByteSpan)> write_frame)
      : settings_(std::move(settings)), write_frame_(std::move(write_frame)) {}

  Packet encode_frame(int index, FrameReader& reader) const override;
  void write_packet(Packet packet) override;

 protected:
  const EncoderSettings& get_settings() const { return settings_; }

 private:
  void apply_patch(FramePatch& patch);

  EncoderSettings settings_;
  std::function<void(ByteSpan)> write_frame_;
  image::RgbaImage canvas_;  ///< The most recently written frame, at the encoded size.
};

}  // namespace kadr::encode

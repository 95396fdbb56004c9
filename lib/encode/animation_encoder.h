#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/bytes.h"
#include "core/fingerprint.h"
#include "core/time.h"
#include "image/image_view.h"
#include "image/region.h"

namespace kadr::encode {

/// What a format cannot represent. The defaults impose no limit.
struct FormatLimits {
  bool supports_alpha = true;  ///< If false, frames are composited over black.
  bool supports_odd_size = true;
  int max_fps = 0;  ///< 0 for any rate.

  /// `size`, rounded up to even dimensions if necessary. The padding repeats the last column and row.
  PixelSize compute_encoded_size(PixelSize size) const {
    return supports_odd_size ? size : PixelSize{size.width + size.width % 2, size.height + size.height % 2};
  }
  bool exceeds_max_fps(FrameRate fps) const { return max_fps > 0 && fps.numerator > max_fps * fps.denominator; }
};

/// The ffmpeg arguments that produce the audio track. The video is input 0.
struct AudioMix {
  std::vector<std::string> input_arguments;  ///< Empty if there is no audio.
  std::string filter_graph;                  ///< Its output is labelled [audio].
};

struct EncoderSettings {
  PixelSize size;
  FrameRate fps;
  int frame_count = 0;
  bool is_opaque = false;
  bool minimize_size = false;  ///< Prefer a smaller file to speed.
  FormatLimits limits;
  Fingerprint fingerprint;  ///< The output fingerprint to embed.
  AudioMix audio;
};

/// One thread's random access to the frames of an animation. Every `index` is in [0, frame_count).
class FrameReader {
 public:
  virtual ~FrameReader() = default;

  /// A superset of the pixels that differ from frame `index` - 1; the whole canvas for index 0.
  virtual image::Region compute_damage(int index) = 0;
  /// Writes the straight-alpha pixels in the intersection of `region` and `output`, and no others.
  virtual void read_region(int index, const image::Region& region, image::ImageView output) = 0;
  /// The whole frame as the data of a PNG's IDAT chunk. Valid until the next call.
  virtual ByteSpan read_png_data(int index) = 0;
};

/// Replaces `region` of the previous frame. `pixels` covers the region's bounds and is valid only inside the region.
struct FramePatch {
  image::Region region;
  image::RgbaImage pixels;
};

/// One encoded frame. An encoder receives only packets that it produced.
using Packet = std::variant<Bytes, FramePatch>;

/// Encodes frames to one file or stream. A pass encodes and writes every frame, and ends with `finish_pass`.
class AnimationEncoder {
 public:
  virtual ~AnimationEncoder() = default;

  virtual int get_pass_count() const { return 1; }
  /// Called on any thread and in any order, concurrently with itself and with `write_packet`.
  virtual Packet encode_frame(int index, FrameReader& reader) const = 0;
  /// Called serially, in frame order.
  virtual void write_packet(Packet packet) = 0;
  /// After the last pass, the output is complete.
  virtual void finish_pass() {}
};

}  // namespace kadr::encode

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "encode/png/row_splicer.h"
#include "image/png_chunks.h"

namespace kadr::encode {

class ZlibWriter;

/// Encodes PNG frames relative to one base frame, in time proportional to their damage. Immutable and thread-safe.
class PngFrameEncoder {
 public:
  /// Passes a frame's damaged bands to its argument, from the top.
  using Frame = std::function<void(const std::function<void(const image::DamagedBand&)>&)>;

  /// How far a PNG filter reads left of and above a pixel. A frame's bands must provide this margin.
  static constexpr int kFilterMargin = 1;

  /// The reusable buffers of one thread.
  struct Context {
    DirtyRowTokenizer tokenizer;
    std::unique_ptr<std::uint8_t[]> file_buffer;  ///< Uninitialized, so only the pages that a file fills are resident.
    std::size_t capacity = 0;
  };

  /// `samples` determine the Huffman code and the match strategy, up to `max_strategy`. `base_frame` must outlive the
  /// encoder. It may be null if every band of every frame is fully damaged and occludes it.
  PngFrameEncoder(const image::PngHeader& header, const image::BaseFrameRows* base_frame,
                  std::span<const Frame> samples, MatchStrategy max_strategy = MatchStrategy::matches);

  /// A complete file with one IDAT chunk, stored in `context`.
  ByteSpan encode_frame(const Frame& frame, Context& context) const;

  /// Likewise for an image without a base frame, encoded as parallel horizontal slices of at most `max_slice_height`
  /// rows. Each slice numbers its rows from 0.
  ByteSpan encode_slices(std::span<const Frame> slices, int max_slice_height, Context& context) const;

 private:
  ByteSpan write_file(Context& context, const std::function<void(ZlibWriter&)>& write_rows) const;
  void splice_rows(const Frame& frame, MatchStrategy strategy, DirtyRowTokenizer& tokenizer,
                   RowSplicer::Sink& sink) const;
  HuffmanTable build_huffman_table(std::span<const Frame> samples, MatchStrategy max_strategy);
  const EncodedBaseFrame* get_encoded_base_frame() const {
    return encoded_base_frame_ ? &*encoded_base_frame_ : nullptr;
  }

  Bytes file_header_;
  ScanlineLayout layout_;
  const image::BaseFrameRows* base_frame_;
  std::optional<EncodedBaseFrame> encoded_base_frame_;
  MatchStrategy strategy_ = MatchStrategy::zero_runs;
  HuffmanTable huffman_table_;
};

}  // namespace kadr::encode

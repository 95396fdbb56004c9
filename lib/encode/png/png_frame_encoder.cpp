#include "encode/png/png_frame_encoder.h"

#include <algorithm>
#include <cassert>
#include <vector>

#include "core/parallel.h"
#include "encode/png/symbol_estimator.h"
#include "encode/png/zlib_writer.h"

namespace kadr::encode {

PngFrameEncoder::PngFrameEncoder(const image::PngHeader& header, const image::BaseFrameRows* base_frame,
                                 std::span<const Frame> samples, MatchStrategy max_strategy)
    : file_header_(image::encode_png_header(header)),
      layout_(header.size, header.is_opaque),
      base_frame_(base_frame),
      encoded_base_frame_(base_frame != nullptr ? std::optional<EncodedBaseFrame>(std::in_place, *base_frame, layout_)
                                                : std::nullopt),
      huffman_table_(build_huffman_table(samples, max_strategy)) {
  assert(base_frame == nullptr || base_frame->get_size() == header.size);
  if (encoded_base_frame_) encoded_base_frame_->encode_tokens(huffman_table_);
}

void PngFrameEncoder::splice_rows(const Frame& frame, MatchStrategy strategy, DirtyRowTokenizer& tokenizer,
                                  RowSplicer::Sink& sink) const {
  tokenizer.start_frame(layout_, base_frame_, get_encoded_base_frame(), strategy);
  RowSplicer splicer(layout_, get_encoded_base_frame(), tokenizer, sink);
  frame([&splicer](const image::DamagedBand& band) { splicer.add_band(band); });
  if (base_frame_ != nullptr) splicer.finish_frame();
}

HuffmanTable PngFrameEncoder::build_huffman_table(std::span<const Frame> samples, MatchStrategy max_strategy) {
  // Match search costs several times the rest of encoding, so it must save this fraction of the file size.
  constexpr double kMinMatchSaving = 0.1;
  constexpr double kMinRunFraction = 0.04;
  // The fraction by which shuffle-based literal coding may enlarge a file. It saves little time beside match search.
  constexpr double kMaxShuffleOverhead = 0.03;
  constexpr double kMaxShuffleOverheadWithMatches = 0.01;
  std::vector<SymbolEstimator::Counts> estimates(samples.size());
  parallel_for(samples.size(), [&](std::size_t i) {
    DirtyRowTokenizer tokenizer;
    SymbolEstimator estimator(tokenizer);
    splice_rows(samples[i], max_strategy, tokenizer, estimator);
    estimates[i] = estimator.estimate_counts(layout_, get_encoded_base_frame());
  });

  SymbolEstimator::Counts total;
  for (const SymbolEstimator::Counts& estimate : estimates) total.add_counts(estimate);
  if (total.match_counts.compute_encoded_bit_count() <
      (1 - kMinMatchSaving) * total.run_counts.compute_encoded_bit_count()) {
    strategy_ = MatchStrategy::matches;
    return {total.match_counts, kMaxShuffleOverheadWithMatches};
  }
  if (total.run_fraction < kMinRunFraction) strategy_ = MatchStrategy::none;
  return {total.run_counts, kMaxShuffleOverhead};
}

ByteSpan PngFrameEncoder::write_file(Context& context, const std::function<void(ZlibWriter&)>& write_rows) const {
  const std::size_t capacity = file_header_.size() + ZlibWriter::compute_capacity(layout_);
  if (context.capacity < capacity) {
    context.file_buffer = std::make_unique_for_overwrite<std::uint8_t[]>(capacity);
    context.capacity = capacity;
  }
  std::uint8_t* const chunk = std::ranges::copy(file_header_, context.file_buffer.get()).out;
  std::uint8_t* const data = chunk + image::kPngChunkDataOffset;

  ZlibWriter stream(huffman_table_, context.tokenizer, data);
  stream.write_header();
  write_rows(stream);

  std::uint8_t* const last_chunk = image::finalize_png_chunk(chunk, "IDAT", stream.write_trailer() - data);
  return {context.file_buffer.get(), image::finalize_png_chunk(last_chunk, "IEND", 0)};
}

ByteSpan PngFrameEncoder::encode_frame(const Frame& frame, Context& context) const {
  return write_file(context, [&](ZlibWriter& stream) { splice_rows(frame, strategy_, context.tokenizer, stream); });
}

ByteSpan PngFrameEncoder::encode_slices(std::span<const Frame> slices, int max_slice_height, Context& context) const {
  const std::size_t slice_capacity =
      ZlibWriter::compute_capacity({{layout_.size.width, max_slice_height}, layout_.channel_count == 3});
  const auto slice_buffer = std::make_unique_for_overwrite<std::uint8_t[]>(slice_capacity * slices.size());
  std::vector<std::optional<ZlibWriter>> slice_writers(slices.size());
  parallel_for(slices.size(), [&](std::size_t i) {
    DirtyRowTokenizer tokenizer;  // `append` does not use the writer's tokenizer.
    splice_rows(slices[i], strategy_, tokenizer,
                slice_writers[i].emplace(huffman_table_, tokenizer, &slice_buffer[i * slice_capacity]));
  });
  return write_file(context, [&](ZlibWriter& stream) {
    for (const std::optional<ZlibWriter>& slice_writer : slice_writers) stream.append_slice(*slice_writer);
  });
}

}  // namespace kadr::encode

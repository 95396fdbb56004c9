#include "encode/png/encoded_base_frame.h"

#include <libdeflate.h>

#include <cassert>

#include "core/parallel.h"
#include "encode/png/deflate_kernels.h"
#include "encode/png/match_finder.h"

namespace kadr::encode {

EncodedBaseFrame::EncodedBaseFrame(const image::BaseFrameRows& base_frame, const ScanlineLayout& layout)
    : layout_(layout) {
  assert(base_frame.get_size() == layout.size);
  for (int top = 0; top < layout.size.height; top += kStripHeight) {
    const int bottom = std::min(top + kStripHeight, layout.size.height);
    if (strips_.empty() || base_frame.find_first_equal_filtered_row(bottom - 1) > strips_.back().top)
      strips_.push_back({top, bottom});
    strip_indices_.push_back(strips_.size() - 1);
  }
  parallel_for(strips_.size(), [&](std::size_t index) {
    Strip& strip = strips_[index];
    filter_strip(base_frame, strip);
    for (int y = strip.top; const std::vector<Token>& tokens : tokenize_strip(strip))
      split_scanline(y++, tokens, strip);
  });
  for (const std::size_t index : strip_indices_) symbol_counts_.add_counts(strips_[index].symbol_counts);
}

void EncodedBaseFrame::filter_strip(const image::BaseFrameRows& base_frame, Strip& strip) const {
  const std::size_t scanline_size = layout_.get_scanline_size();
  strip.scanlines = std::make_unique_for_overwrite<std::uint8_t[]>(kStripHeight * scanline_size + kOverrunBytes);
  std::uint8_t* scanline = strip.scanlines.get();
  ImageBandReader reader(base_frame.get_size(), [&base_frame](int y) { return base_frame[y]; });
  for (int top = strip.top; top < strip.bottom; top += image::kBandHeight) {
    const image::DamagedBand band = reader.read_band(top);
    for (int y = top; y < band.bottom; ++y, scanline += scanline_size)
      filter_row(band, y, band.damage, image::RowFilter::paeth, layout_, scanline);
  }
  std::fill_n(scanline, kOverrunBytes, 0);
}

std::vector<std::vector<Token>> EncodedBaseFrame::tokenize_strip(Strip& strip) const {
  const std::size_t scanline_size = layout_.get_scanline_size();
  const int row_count = strip.bottom - strip.top;
  std::vector<std::vector<Token>> tokens(row_count);
  std::size_t literal_count = 0;
  for (int row = 0; row < row_count; ++row) {
    find_zero_runs({get_scanline(strip.top + row), scanline_size}, tokens[row]);
    for (const Token token : tokens[row]) literal_count += token.literal_count;
  }
  const bool is_sparse = literal_count * 3 < row_count * scanline_size;

  // Match search is slow and finds nothing in continuous-tone images, so it must save 1/8 of the first rows' size.
  constexpr int kTrialRowCount = 3;
  MatchFinder finder;
  finder.reset_window(get_scanline(strip.top));
  SymbolCounts run_counts;
  SymbolCounts match_counts;
  for (int row = 0; row < row_count; ++row) {
    if (row == kTrialRowCount && !is_sparse &&
        match_counts.compute_encoded_bit_count() * 8 > run_counts.compute_encoded_bit_count() * 7)
      break;
    std::vector<Token> match_tokens;
    finder.find_matches(row * scanline_size, (row + 1) * scanline_size, match_tokens);
    if (row < kTrialRowCount && !is_sparse) {
      run_counts.add_tokens(get_scanline(strip.top + row), tokens[row]);
      match_counts.add_tokens(get_scanline(strip.top + row), match_tokens);
    }
    tokens[row] = std::move(match_tokens);
  }

  constexpr int kSampleInterval = 5;
  const int step = is_sparse ? 1 : std::min(kSampleInterval, row_count);
  SymbolCounts sample_counts;
  for (int row = step - 1; row < row_count; row += step)
    sample_counts.add_tokens(get_scanline(strip.top + row), tokens[row]);
  strip.symbol_counts.add_counts(sample_counts, step);
  return tokens;
}

void EncodedBaseFrame::add_match_dependency(std::size_t match_offset, Token token, SplicePoint& point) const {
  const auto scanline_size = static_cast<std::ptrdiff_t>(layout_.get_scanline_size());
  const std::ptrdiff_t source_offset = static_cast<std::ptrdiff_t>(match_offset) - token.match_distance;
  const std::ptrdiff_t column = (source_offset % scanline_size + scanline_size) % scanline_size;
  if (column + token.match_length > scanline_size) {
    point.dependencies = point.dependencies_above = layout_.segments.get_full_mask();
  } else {
    (source_offset < 0 ? point.dependencies_above : point.dependencies) |=
        layout_.get_segment_mask(column, column + token.match_length);
  }
}

void EncodedBaseFrame::split_scanline(int y, std::span<const Token> tokens, Strip& strip) const {
  const std::size_t segment_size = layout_.segments.get_segment_width() * layout_.channel_count;
  SplicePoint point;
  std::size_t offset = 0;
  std::size_t boundary = layout_.get_byte_offset(layout_.segments.get_segment_width());

  // A fragment ends with the first token that reaches a segment boundary.
  const auto append_token = [&](Token token) {
    strip.tokens.push_back(token);
    if (token.match_length != 0) add_match_dependency(offset + token.literal_count, token, point);
    offset += token.literal_count + token.match_length;
    if (offset < std::min(boundary, layout_.get_scanline_size())) return;
    point.dependencies |= layout_.get_segment_mask(point.byte_offset, offset);
    strip.splice_points.push_back(point);
    point = {.byte_offset = static_cast<std::uint32_t>(offset),
             .adler = libdeflate_adler32(point.adler, get_scanline(y) + point.byte_offset, offset - point.byte_offset)};
    while (boundary <= offset) boundary += segment_size;
  };
  for (Token token : tokens) {
    while (token.literal_count > boundary - offset) {
      const auto prefix_length = static_cast<std::uint32_t>(boundary - offset);
      append_token({prefix_length});
      token.literal_count -= prefix_length;
    }
    append_token(token);
  }
  assert(offset == layout_.get_scanline_size());
  strip.splice_points.push_back(point);
  strip.row_offsets.push_back(strip.splice_points.size());
}

void EncodedBaseFrame::encode_tokens(const HuffmanTable& table) {
  parallel_for(strips_.size(), [&](std::size_t index) { encode_strip(table, strips_[index]); });
}

void EncodedBaseFrame::encode_strip(const HuffmanTable& table, Strip& strip) const {
  assert(!strip.tokens.empty());
  const auto buffer =
      std::make_unique_for_overwrite<std::uint8_t[]>(kStripHeight * layout_.get_scanline_size() * 2 + kOverrunBytes);
  BitWriter writer(buffer.get());
  auto token = strip.tokens.begin();
  const std::uint8_t* bytes = get_scanline(strip.top);
  std::size_t offset = 0;
  for (SplicePoint& point : strip.splice_points) {
    if (point.byte_offset == 0) offset = 0;
    for (; offset < point.byte_offset; ++token) {
      write_tokens(bytes, {token, 1}, table, writer);
      offset += token->literal_count + token->match_length;
      bytes += token->literal_count + token->match_length;
    }
    point.bit_offset = writer.get_bit_offset(buffer.get());
  }
  strip.bitstream.assign(buffer.get(), std::fill_n(writer.reserve_bytes(0), kOverrunBytes, 0));
  strip.tokens = std::vector<Token>();
}

EncodedScanline EncodedBaseFrame::get_encoded_scanline(int y) const {
  const Strip& strip = get_strip(y);
  const std::uint32_t* offsets = &strip.row_offsets[y % kStripHeight];
  return {strip.bitstream.data(), std::span(strip.splice_points).subspan(offsets[0], offsets[1] - offsets[0])};
}

}  // namespace kadr::encode

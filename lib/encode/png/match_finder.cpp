#include "encode/png/match_finder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>

#include "encode/png/deflate_kernels.h"

namespace kadr::encode {
namespace {

constexpr int kHashBits = 14;
constexpr std::uint32_t kHashedBytes = 4;

/// The approximate code length of each residual as a literal.
constexpr auto kLiteralBitCosts = [] {
  std::array<std::uint8_t, 256> costs{1};
  for (unsigned byte = 1; byte < 256; ++byte) costs[byte] = 4 + std::bit_width(std::min(byte, 256 - byte));
  return costs;
}();

std::uint32_t count_common_prefix(const std::uint8_t* a, const std::uint8_t* b, std::uint32_t max_length) {
  for (std::uint32_t count = 0; count < max_length; count += 8) {
    const std::uint64_t difference = load_word(a + count) ^ load_word(b + count);
    if (difference != 0) return std::min<std::uint32_t>(max_length, count + std::countr_zero(difference) / 8);
  }
  return max_length;
}

/// `a` and `b` point to the ends of the two ranges.
std::uint32_t count_common_suffix(const std::uint8_t* a, const std::uint8_t* b, std::uint32_t max_length) {
  std::uint32_t count = 0;
  for (; count + 8 <= max_length; count += 8) {
    const std::uint64_t difference = load_word(a - count - 8) ^ load_word(b - count - 8);
    if (difference != 0) return count + std::countl_zero(difference) / 8;
  }
  while (count < max_length && *(a - count - 1) == *(b - count - 1)) ++count;
  return count;
}

}  // namespace

void MatchFinder::reset_window(const std::uint8_t* bytes) {
  bytes_ = bytes;
  window_begin_ = tokenized_end_ = last_distance_ = 0;
  hash_heads_.assign(1 << kHashBits, 0);
  hash_chain_.resize(Token::kMaxDistance);
}

std::uint32_t MatchFinder::skip_zeros(std::uint32_t position, std::uint32_t end) const {
  for (; position < end; position += 8) {
    if (const std::uint64_t word = load_word(bytes_ + position)) return position + std::countr_zero(word) / 8;
  }
  return end;
}

std::uint32_t MatchFinder::insert_position(std::uint32_t position) {
  const auto prefix = static_cast<std::uint32_t>(load_word(bytes_ + position));
  std::uint32_t& head = hash_heads_[prefix * 0x9e3779b1 >> (32 - kHashBits)];
  hash_chain_[position % Token::kMaxDistance] = head;
  head = position;
  return hash_chain_[position % Token::kMaxDistance];
}

void MatchFinder::insert_range(std::uint32_t position, std::uint32_t end) {
  for (; (position = skip_zeros(position, end)) < end; ++position) insert_position(position);
}

MatchFinder::Match MatchFinder::find_longest_match(std::uint32_t position, std::uint32_t begin, std::uint32_t end,
                                                   int max_chain_length) {
  const std::uint32_t max_length = std::min(end - position, Token::kMaxLength);
  Match best_match{position, position};
  // Updates `best_match`, and returns true if the match is long enough to end the search.
  const auto try_candidate = [&](std::uint32_t candidate) {
    const std::uint32_t forward_size = count_common_prefix(bytes_ + candidate, bytes_ + position, max_length);
    if (forward_size < kHashedBytes) return false;
    const auto backward_limit =
        std::min({position - begin, candidate - window_begin_, Token::kMaxLength - forward_size});
    const std::uint32_t backward_size = count_common_suffix(bytes_ + candidate, bytes_ + position, backward_limit);
    if (backward_size + forward_size > best_match.end - best_match.begin)
      best_match = {position - backward_size, position + forward_size, position - candidate};
    return backward_size + forward_size >= max_length;
  };
  std::uint32_t candidate = insert_position(position);
  // Try the previous distance first: a repeating pattern keeps it, which is cheap to encode and keeps the source near.
  if (last_distance_ != 0 && last_distance_ <= position - window_begin_ && try_candidate(position - last_distance_))
    return best_match;
  for (int depth = 0; depth < max_chain_length && candidate > window_begin_ &&
                      position - candidate < Token::kMaxDistance && !try_candidate(candidate);
       ++depth) {
    candidate = hash_chain_[candidate % Token::kMaxDistance];
  }
  return best_match;
}

bool MatchFinder::is_profitable(const Match& match) const {
  int bit_saving = -12 - std::bit_width(match.distance);
  for (std::uint32_t i = match.begin; i < match.end && bit_saving <= 0; ++i) bit_saving += kLiteralBitCosts[bytes_[i]];
  return bit_saving > 0;
}

void MatchFinder::find_matches(std::uint32_t begin, std::uint32_t end, std::vector<Token>& tokens) {
  assert(bytes_ != nullptr && std::max(window_begin_, tokenized_end_) <= begin && begin <= end);
  // Index the spliced bytes before `begin`: a tiled background continues inside and after a dirty range.
  constexpr std::uint32_t kMaxLookbehind = 320;
  insert_range(std::max({window_begin_, tokenized_end_, begin - std::min(begin, kMaxLookbehind)}),
               begin - std::min(begin, kHashedBytes));
  tokenized_end_ = end;

  constexpr int kMaxChainLength = 12;
  constexpr std::uint32_t kMissThreshold = 12;
  constexpr std::uint32_t kMaxStride = 32;
  constexpr std::uint32_t kMaxAccidentalLength = 24;
  std::uint32_t miss_count = 0;
  for (std::uint32_t position = begin; (position = skip_zeros(position, end)) + kHashedBytes <= end;) {
    const Match match = find_longest_match(position, begin, end, miss_count < kMissThreshold ? kMaxChainLength : 1);
    if (!is_profitable(match)) {
      // The stride grows in continuous-tone regions. Backward extension recovers the skipped start of a match.
      const auto stride = std::clamp(++miss_count, kMissThreshold + 1, kMissThreshold + kMaxStride) - kMissThreshold;
      const std::uint32_t next_position = std::min(position + stride, end - kHashedBytes + 1);
      while (++position < next_position && stride < kMaxStride) insert_position(position);
      position = next_position;
      continue;
    }
    const std::uint32_t length = match.end - match.begin;
    if (length > kMaxAccidentalLength) miss_count = 0;

    const std::size_t old_token_count = tokens.size();
    find_zero_runs({bytes_ + begin, bytes_ + match.begin}, tokens);
    if (tokens.size() == old_token_count || tokens.back().match_length != 0) tokens.emplace_back();
    tokens.back().match_length = length;
    tokens.back().match_distance = match.distance;
    last_distance_ = match.distance;
    // The content of a maximum-length match is already indexed at its source.
    if (length < Token::kMaxLength) insert_range(position + 1, std::min(match.end, end - kHashedBytes));
    position = begin = match.end;
  }
  find_zero_runs({bytes_ + begin, bytes_ + end}, tokens);
}

}  // namespace kadr::encode

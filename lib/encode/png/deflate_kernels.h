#pragma once

#include "core/bytes.h"
#include "encode/png/huffman_table.h"

// Each kernel may read `kOverrunBytes` past its input and write as many past its output.

namespace kadr::encode {

/// Appends tokens that cover `bytes`. The only matches are long zero runs at distance 1, with sources inside `bytes`.
void find_zero_runs(ByteSpan bytes, std::vector<Token>& tokens);

/// Huffman-encodes `tokens`. `bytes` points to the first token's data.
void write_tokens(const std::uint8_t* bytes, std::span<const Token> tokens, const HuffmanTable& table,
                  BitWriter& writer);

void copy_bits(const std::uint8_t* source, std::size_t bit_offset, std::size_t bit_count, BitWriter& writer);

}  // namespace kadr::encode

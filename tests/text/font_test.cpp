#include "text/font.h"

#include <gmock/gmock.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace kadr::text {
namespace {

using testing::ElementsAre;
using testing::Field;

std::vector<std::uint32_t> get_glyph_ids(std::u32string_view text) {
  std::vector<std::uint32_t> glyph_ids;
  for (const ShapedGlyph& glyph : shape_line(text).glyphs) glyph_ids.push_back(glyph.glyph_id);
  return glyph_ids;
}

std::uint32_t get_glyph_id(char32_t code_point) { return get_glyph_ids({&code_point, 1}).at(0); }

std::vector<std::uint32_t> get_cluster_indices(std::u32string_view text) {
  std::vector<std::uint32_t> cluster_indices;
  for (const ShapedGlyph& glyph : shape_line(text).glyphs) cluster_indices.push_back(glyph.cluster_index);
  return cluster_indices;
}

TEST(ShapeLine, SubstitutesLigature) { EXPECT_THAT(get_glyph_ids(U"fi"), ElementsAre(get_glyph_id(U'\ufb01'))); }

TEST(ShapeLine, JoinsArabicLetters) {
  // Three times beh. From left to right: Unicode's final, medial and initial presentation forms.
  EXPECT_THAT(get_glyph_ids(U"\u0628\u0628\u0628"),
              ElementsAre(get_glyph_id(U'\ufe90'), get_glyph_id(U'\ufe92'), get_glyph_id(U'\ufe91')));
}

TEST(ShapeLine, JoinsArabicLettersAfterAnotherScriptOfTheSameDirection) {
  EXPECT_THAT(get_glyph_ids(U"\u05d0\u0628\u0628"),
              ElementsAre(get_glyph_id(U'\ufe90'), get_glyph_id(U'\ufe91'), get_glyph_id(U'\u05d0')));
}

TEST(ShapeLine, ReversesHebrewWithinLeftToRightText) {
  EXPECT_THAT(get_cluster_indices(U"a \u05d0\u05d1\u05d2 b"), ElementsAre(0, 1, 4, 3, 2, 5, 6));
}

TEST(ShapeLine, KeepsDigitOrderWithinRightToLeftText) {
  EXPECT_THAT(get_cluster_indices(U"\u05d0\u05d1 12 \u05d2"), ElementsAre(6, 5, 3, 4, 2, 1, 0));
}

TEST(ShapeLine, MirrorsBracketsInRightToLeftText) {
  EXPECT_THAT(get_glyph_ids(U"(\u05d0)"), ElementsAre(get_glyph_id('('), get_glyph_id(U'\u05d0'), get_glyph_id(')')));
}

TEST(ShapeLine, ComposesCombiningMarks) { EXPECT_EQ(get_glyph_ids(U"e\u0301"), get_glyph_ids(U"\u00e9")); }

TEST(ShapeLine, UsesNotdefGlyphForUnsupportedCharacter) {
  EXPECT_THAT(shape_line(U"\u4e00").glyphs, ElementsAre(Field(&ShapedGlyph::glyph_id, 0)));
}

}  // namespace
}  // namespace kadr::text

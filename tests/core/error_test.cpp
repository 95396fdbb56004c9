#include "core/error.h"

#include <gtest/gtest.h>

namespace kadr {
namespace {

TEST(EscapeControlCharacters, PreservesPrintableUnicode) {
  const std::string text = "a\\b \"caf\u00e9\" \u00a0\u043a\u0430\u0434\u0440 \u201b \U0001f98a";
  EXPECT_EQ(escape_control_characters(text), text);
}

TEST(EscapeControlCharacters, EscapesC0AndC1Controls) {
  EXPECT_EQ(escape_control_characters("\x1b[2J\n\x7f"), R"(\x1b[2J\x0a\x7f)");
  EXPECT_EQ(escape_control_characters("\xc2\x9b[2J"), "\\u009b[2J");
}

TEST(EscapeControlCharacters, ReplacesInvalidUtf8) {
  EXPECT_EQ(escape_control_characters("caf\xe9.png"), "caf\ufffd.png");
  EXPECT_EQ(escape_control_characters("\x9b[2J"), "\ufffd[2J");
  EXPECT_EQ(escape_control_characters("cut \xe2\x82"), "cut \ufffd");
}

}  // namespace
}  // namespace kadr

#include "core/text.h"

#include <gtest/gtest.h>

namespace kadr {
namespace {

TEST(JoinStrings, InsertsSeparatorOnlyBetweenElements) {
  EXPECT_EQ(join_strings({}, ", "), "");
  EXPECT_EQ(join_strings({"", "a", "bc"}, ", "), ", a, bc");
}

TEST(QuoteShellArgument, QuotesOnlyEmptyOrUnsafeText) {
  EXPECT_EQ(quote_shell_argument("out/a.png"), "out/a.png");
  EXPECT_EQ(quote_shell_argument(""), "''");
  EXPECT_EQ(quote_shell_argument("it's $x"), R"('it'\''s $x')");
}

}  // namespace
}  // namespace kadr

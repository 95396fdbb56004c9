#include "core/suggestions.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "core/error.h"

namespace kadr {
namespace {

using NameList = std::vector<std::string>;

TEST(SuggestKey, SuggestsSynonymOnlyIfValid) {
  EXPECT_EQ(suggest_key("rotation", NameList{"position", "angle"}), R"(did you mean "angle"?)");
  EXPECT_EQ(suggest_key("rotation", NameList{"position", "zoom"}), "use one of: position, zoom");
  EXPECT_EQ(suggest_key("x", NameList{"z", "offset"}), R"(did you mean "offset"?)");
  EXPECT_EQ(suggest_key("x", NameList{"z", "tint"}), "use one of: z, tint");
}

TEST(SuggestKey, IgnoresCaseAndWordSeparators) {
  EXPECT_EQ(suggest_key("lastFrame", NameList{"size", "last_frame"}), R"(did you mean "last_frame"?)");
  EXPECT_EQ(suggest_key("Z-Index", NameList{"size", "z"}), R"(did you mean "z"?)");
}

TEST(SuggestName, AllowsOneEditPerThreeCharacters) {
  const NameList names{"position", "size"};
  EXPECT_EQ(suggest_name("szie", names), R"(did you mean "size"?)");
  EXPECT_EQ(suggest_name("posishon", names), R"(did you mean "position"? If not, use one of: position, size)");
  EXPECT_EQ(suggest_name("duration", names), "use one of: position, size");
  EXPECT_EQ(suggest_name("side2", names), "use one of: position, size");
}

}  // namespace
}  // namespace kadr

#include "io/json.h"

#include <gmock/gmock.h>

#include "support/temporary_directory.h"

namespace kadr::io {
namespace {

using testing::HasSubstr;

std::string get_parse_error(std::string_view text) {
  return capture_error_message([&] { const JsonDocument document(text, "a.json"); });
}

TEST(JsonDocument, PreservesMemberOrderAndSkipsComments) {
  const JsonDocument document(R"({"b": 1, /* one */ "a": 2} // two)", "a.json");
  const auto members = document.get_root().get_members();
  ASSERT_EQ(members.size(), 2U);
  EXPECT_EQ(members[0].get_key(), "b");
  EXPECT_EQ(members[1].get_number(), 2);
}

TEST(JsonField, TypeErrorNamesFileAndPointer) {
  const JsonDocument document(R"({"a/b": [1, "two"]})", "a.json");
  EXPECT_THAT(capture_error_message([&] { document.get_root()["a/b"].get_items()[1].get_number(); }),
              HasSubstr("a.json: /a~1b/1: expected a number, found a string"));
}

TEST(JsonField, UnknownKeyErrorSuggestsMostSimilarKey) {
  const JsonDocument document(R"({"postion": 1})", "a.json");
  EXPECT_THAT(capture_error_message([&] { document.get_root().require_known_keys({"angle", "position"}); }),
              HasSubstr(R"(did you mean "position"?)"));
}

TEST(JsonField, DistantSuggestionAlsoListsValidKeys) {
  const JsonDocument document(R"({"posishon": 1})", "a.json");
  EXPECT_THAT(capture_error_message([&] { document.get_root().require_known_keys({"angle", "position"}); }),
              HasSubstr(R"("position"? If not, use one of: angle, position)"));
}

TEST(JsonDocument, DiagnosesCommonSyntaxErrors) {
  EXPECT_THAT(get_parse_error("{\n  \"a\": 1,\n}"), HasSubstr("line 3, column 1: a trailing comma"));
  EXPECT_THAT(get_parse_error("[1, 2,]"), HasSubstr("trailing comma"));
  EXPECT_THAT(get_parse_error(R"({"a": {"b": 1, "b": 2}})"), HasSubstr("/a/b: duplicate key"));
  EXPECT_THAT(get_parse_error(R"(["art\hero.png"])"), HasSubstr("unescaped backslash"));
  EXPECT_THAT(get_parse_error("[\"caf\xe9\"]"), HasSubstr("not UTF-8"));
  EXPECT_THAT(get_parse_error("[1e999]"), HasSubstr("too large"));
  EXPECT_THAT(get_parse_error(" "), HasSubstr("empty"));
  EXPECT_THAT(get_parse_error(std::string(100'000, '[')), HasSubstr("nested deeper"));
}

TEST(JsonDocument, RejectsExcessiveValueCountBeforeParsing) {
  std::string points = "[";
  for (int i = 0; i < 1'700'000; ++i) points += "[0,0],";
  EXPECT_THAT(get_parse_error(points), HasSubstr("more JSON values than the limit of 5,000,000"));
}

TEST(JsonDocument, AcceptsUtf8ByteOrderMarkAndRejectsUtf16) {
  const TemporaryDirectory directory;
  const auto utf8_file = directory.write_file("a.json", "\xef\xbb\xbf[1,\r\n2]");
  EXPECT_EQ(JsonDocument::read_from_file(utf8_file).get_root().get_items().size(), 2U);
  const auto utf16_file = directory.write_file("b.json", std::string_view("\xff\xfe{\0}\0", 6));
  EXPECT_THAT(capture_error_message([&] { JsonDocument::read_from_file(utf16_file); }), HasSubstr("UTF-16"));
}

TEST(JsonDocument, MissingFileErrorNamesCaseInsensitiveMatch) {
  const TemporaryDirectory directory;
  directory.write_file("Art/Hero.json", "{}");
  EXPECT_THAT(capture_error_message([&] { JsonDocument::read_from_file(directory / "art/hero.json"); }),
              HasSubstr("Art/Hero.json\" differs only in case"));
}

}  // namespace
}  // namespace kadr::io

#include "output/directory_cache.h"

#include <gmock/gmock.h>

#include "support/temporary_directory.h"

namespace kadr::output {
namespace {

using testing::UnorderedElementsAre;

TEST(DirectoryCache, ServesLargeDirectoryFromOneListingByPrefixOrSuffix) {
  const TemporaryDirectory directory;
  for (const char* name : {"a_0.png", "a_1.png", "ab_0.png", "0_a.png", "0_b.png", ".a_2.png.kadr-0123abcd"})
    directory.write_file(name, "");
  DirectoryCache cache;
  const auto find_names = [&](std::string_view prefix, std::string_view suffix) {
    std::vector<std::string> names;
    cache.visit_matches({directory.get_path(), prefix, suffix, 2},
                        [&](const auto& entry) { names.push_back(entry.name); });
    return names;
  };
  for (int query = 0; query < 2; ++query)
    EXPECT_THAT(find_names("a_", ".png"), UnorderedElementsAre("a_0.png", "a_1.png", "a_2.png"));

  directory.write_file("1_b.png", "");
  EXPECT_THAT(find_names("", "_b.png"), UnorderedElementsAre("0_b.png")) << "the directory is not listed again";
}

}  // namespace
}  // namespace kadr::output

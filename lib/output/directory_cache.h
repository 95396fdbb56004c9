#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kadr::output {

/// Directory listings for one batch, so that N scenes with a common output directory take O(N) time.
class DirectoryCache {
 public:
  struct Entry {
    std::string name;            ///< For a temporary file, its final name.
    std::string temporary_name;  ///< Empty for any other file.
  };
  struct Query {
    std::filesystem::path directory;
    std::string_view prefix;
    std::string_view suffix;
    std::size_t max_listing_size = 64;  ///< A directory that had more entries is served from the cache.
  };

  /// Calls `visit` for each entry whose name has the prefix and the suffix. A missing directory has none.
  /// Returns true if it listed the directory now, and false if newer entries may have been omitted.
  bool visit_matches(const Query& query, const std::function<void(const Entry&)>& visit);

 private:
  struct Listing {
    std::size_t entry_count = 0;
    std::vector<Entry> entries_by_name;
    std::vector<const Entry*> entries_by_reversed_name;  ///< Points into `entries_by_name`.
  };

  std::map<std::string, Listing> listings_;
};

}  // namespace kadr::output

#include "output/directory_cache.h"

#include <algorithm>

#include "core/error.h"
#include "io/atomic_file_writer.h"

namespace kadr::output {
namespace {

/// Returns the number of entries.
std::size_t list_directory(const std::filesystem::path& directory,
                           const std::function<void(const DirectoryCache::Entry&)>& visit) {
  std::error_code error;
  const std::filesystem::directory_iterator entries(directory / ".", error);
  if (error && error != std::errc::no_such_file_or_directory) {
    throw Error({.file = directory, .message = "cannot list the directory: " + error.message()});
  }
  std::size_t entry_count = 0;
  for (const std::filesystem::path& file : entries) {
    const auto final_path = io::AtomicFileWriter::parse_final_path(file);
    visit(final_path ? DirectoryCache::Entry{final_path->filename(), file.filename()}
                     : DirectoryCache::Entry{.name = file.filename()});
    ++entry_count;
  }
  return entry_count;
}

bool is_less_reversed(std::string_view left, std::string_view right) {
  return std::lexicographical_compare(left.rbegin(), left.rend(), right.rbegin(), right.rend());
}

}  // namespace

bool DirectoryCache::visit_matches(const Query& query, const std::function<void(const Entry&)>& visit) {
  const auto visit_if_matching = [&](const Entry& entry) {
    if (entry.name.starts_with(query.prefix) && entry.name.ends_with(query.suffix)) visit(entry);
  };
  auto& [entry_count, entries_by_name, entries_by_reversed_name] = listings_[query.directory];
  if (entry_count <= query.max_listing_size) {
    entry_count = list_directory(query.directory, visit_if_matching);
    return true;
  }
  if (entries_by_name.empty()) {
    list_directory(query.directory, [&](const Entry& entry) { entries_by_name.push_back(entry); });
    std::ranges::sort(entries_by_name, {}, &Entry::name);
    for (const Entry& entry : entries_by_name) entries_by_reversed_name.push_back(&entry);
    std::ranges::sort(entries_by_reversed_name, is_less_reversed, &Entry::name);
  }

  // The scene's name may be on either side of the frame number, so search the smaller of the two ranges.
  const auto prefix_matches = std::ranges::equal_range(entries_by_name, query.prefix, {}, [&](const Entry& entry) {
    return std::string_view(entry.name).substr(0, query.prefix.size());
  });
  const auto suffix_matches =
      std::ranges::equal_range(entries_by_reversed_name, query.suffix, is_less_reversed, [&](const Entry* entry) {
        const std::string_view name = entry->name;
        return name.substr(name.size() - std::min(name.size(), query.suffix.size()));
      });
  if (prefix_matches.size() <= suffix_matches.size()) {
    std::ranges::for_each(prefix_matches, visit_if_matching);
  } else {
    for (const Entry* entry : suffix_matches) visit_if_matching(*entry);
  }
  return false;
}

}  // namespace kadr::output

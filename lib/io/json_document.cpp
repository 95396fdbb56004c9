#include <algorithm>
#include <cstdint>
#include <format>
#include <nlohmann/json.hpp>
#include <span>
#include <utility>

#include "core/limits.h"
#include "core/text.h"
#include "io/files.h"
#include "io/json.h"
#include "io/json_node.h"

namespace kadr::io {
namespace {

/// The tree needs up to 40 times the memory of its text, so the file size limit alone is insufficient.
void check_value_count(std::string_view text, const std::filesystem::path& file) {
  const auto is_value_prefix = [](char character) { return character == ',' || character == '[' || character == '{'; };
  if (std::ranges::count_if(text, is_value_prefix) <= limits::kMaxJsonValueCount) return;
  throw Error(
      {.file = file,
       .message = "the file has more JSON values than the limit of " + format_thousands(limits::kMaxJsonValueCount),
       .fix = "use fewer layers, keyframes or vertices, or split it into several files"});
}

std::span<JsonNode> get_child_nodes(JsonNode& node) {
  if (auto* array = std::get_if<JsonNode::Array>(&node.value)) return array->items;
  if (auto* object = std::get_if<JsonNode::Object>(&node.value)) return object->members;
  return {};
}

/// Sets parent pointers and rejects duplicate keys, once node addresses are stable. `members` is a scratch buffer.
void link_and_check_keys(JsonNode& node, std::vector<const JsonNode*>& members) {
  for (JsonNode& child : get_child_nodes(node)) {
    child.parent = &node;
    link_and_check_keys(child, members);
  }
  if (!std::holds_alternative<JsonNode::Object>(node.value)) return;
  members.clear();
  for (const JsonNode& member : get_child_nodes(node)) members.push_back(&member);
  std::ranges::sort(members, {}, &JsonNode::key);
  if (const auto duplicate = std::ranges::adjacent_find(members, {}, &JsonNode::key); duplicate != members.end()) {
    throw JsonField(**duplicate)
        .make_error("duplicate key " + quote_text((*duplicate)->key), "remove one of the duplicates");
  }
}

/// Builds the tree from SAX events. nlohmann::json dictates the names of the public functions.
class JsonTreeBuilder {
 public:
  JsonTreeBuilder(std::string_view text, JsonRoot& root, const JsonListLimit& limit)
      : text_(text), root_(root), limit_(limit) {}

  bool null() { return add_scalar(nullptr); }
  bool boolean(bool value) { return add_scalar(value); }
  bool number_integer(std::int64_t value) { return add_scalar(static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) { return add_scalar(static_cast<double>(value)); }
  bool number_float(double value, const std::string& /*token*/) { return add_scalar(value); }
  bool string(std::string& value) { return add_scalar(std::move(value)); }
  static bool binary(nlohmann::json::binary_t& /*value*/) { return false; }
  bool start_array(std::size_t /*size*/) { return open_container(JsonNode::Array{}); }
  bool end_array() { return close_container(); }
  bool end_object() { return close_container(); }

  bool start_object(std::size_t /*size*/) {
    if (!container_stack_.empty()) count_object(*container_stack_.back());
    return open_container(JsonNode::Object{});
  }

  bool key(std::string& name) {
    std::get<JsonNode::Object>(container_stack_.back()->value).members.push_back({.key = std::move(name)});
    return true;
  }

  bool parse_error(std::size_t byte_count, const std::string& token, const std::exception& error) const {
    const std::string_view preceding_text = text_.substr(0, std::max<std::size_t>(byte_count, 1) - 1);
    Diagnostic diagnostic{.file = root_.file,
                          .location = std::format("line {}, column {}", std::ranges::count(preceding_text, '\n') + 1,
                                                  preceding_text.size() - (preceding_text.rfind('\n') + 1) + 1)};
    const std::string_view message = error.what();
    if (trim_whitespace(text_).empty()) {
      diagnostic.message = "the file is empty";
    } else if ((message.contains("unexpected ']'; expected '['") && !container_stack_.empty()) ||
               message.contains("unexpected '}'; expected string")) {
      diagnostic.message = "a trailing comma precedes this bracket";
      diagnostic.fix = "remove the comma";
    } else if (message.contains("UTF-8")) {
      diagnostic.message = "the text is not UTF-8";
      diagnostic.fix = "save it as UTF-8";
    } else if (message.contains("after backslash")) {
      diagnostic.message = "an unescaped backslash in a string";
      diagnostic.fix = R"(write paths with / or \\)";
    } else if (message.contains("overflow")) {
      diagnostic.message = std::format("the number {} is too large", escape_control_characters(token.substr(0, 40)));
    } else {
      const std::string_view reason = message.substr(message.find(" - ") + 3);
      diagnostic.message = "not valid JSON: " + escape_control_characters(reason.substr(0, reason.find("; last read")));
      diagnostic.fix = "check the quotes, commas and brackets before this location";
    }
    throw Error(diagnostic);
  }

 private:
  JsonNode& get_next_node() {
    if (container_stack_.empty()) return root_;
    if (auto* array = std::get_if<JsonNode::Array>(&container_stack_.back()->value)) return array->items.emplace_back();
    return get_child_nodes(*container_stack_.back()).back();
  }

  void count_object(const JsonNode& container) {
    if (container.key != limit_.key || !std::holds_alternative<JsonNode::Array>(container.value)) return;
    if (++object_count_ <= limit_.max_count) return;
    for (std::size_t i = 1; i < container_stack_.size(); ++i) container_stack_[i]->parent = container_stack_[i - 1];
    check_limit(JsonField(container), object_count_, limit_.max_count, limit_.key);
  }

  bool add_scalar(auto value) {
    get_next_node().value = std::move(value);
    return true;
  }

  bool open_container(auto container) {
    if (container_stack_.size() == limits::kMaxJsonDepth) {
      throw Error({.file = root_.file,
                   .message = std::format("JSON is nested deeper than the limit of {}", limits::kMaxJsonDepth)});
    }
    container_stack_.push_back(&get_next_node());
    container_stack_.back()->value = std::move(container);
    return true;
  }

  bool close_container() {
    container_stack_.pop_back();
    return true;
  }

  std::string_view text_;
  JsonRoot& root_;
  JsonListLimit limit_;
  std::size_t object_count_ = 0;
  std::vector<JsonNode*> container_stack_;
};

}  // namespace

JsonDocument::JsonDocument(std::string_view text, std::filesystem::path file, const JsonListLimit& limit) {
  check_value_count(text, file);
  const auto root = std::make_shared<JsonRoot>();
  root->file = std::move(file);
  JsonTreeBuilder builder(text, *root, limit);
  nlohmann::json::sax_parse(text, &builder, nlohmann::json::input_format_t::json, /*strict=*/true,
                            /*ignore_comments=*/true);
  std::vector<const JsonNode*> members;
  link_and_check_keys(*root, members);
  root_ = root;
}

JsonDocument JsonDocument::read_from_file(const std::filesystem::path& file, const JsonListLimit& limit) {
  return {read_text_file(file), file, limit};
}

}  // namespace kadr::io

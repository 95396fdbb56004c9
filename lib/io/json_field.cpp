#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <utility>

#include "core/limits.h"
#include "core/suggestions.h"
#include "core/text.h"
#include "io/files.h"
#include "io/json.h"
#include "io/json_node.h"

namespace kadr::io {
namespace {

template <typename Value>
const Value& get_typed_value(const JsonNode& node, std::string_view expected_type) {
  if (const auto* value = std::get_if<Value>(&node.value)) return *value;
  constexpr std::array kTypeNames{"null", "true or false", "a number", "a string", "an array", "an object"};
  throw JsonField(node).make_error(std::format("expected {}, found {}", expected_type, kTypeNames[node.value.index()]),
                                   std::format("write {} here", expected_type));
}

const std::vector<JsonNode>& get_member_nodes(const JsonNode& node) {
  return get_typed_value<JsonNode::Object>(node, "an object").members;
}

std::vector<JsonField> make_fields(const std::vector<JsonNode>& nodes) { return {nodes.begin(), nodes.end()}; }

}  // namespace

bool JsonField::is_null() const { return std::holds_alternative<std::nullptr_t>(node_->value); }
bool JsonField::is_bool() const { return std::holds_alternative<bool>(node_->value); }
bool JsonField::is_number() const { return std::holds_alternative<double>(node_->value); }
bool JsonField::is_string() const { return std::holds_alternative<std::string>(node_->value); }
bool JsonField::is_array() const { return std::holds_alternative<JsonNode::Array>(node_->value); }
bool JsonField::is_object() const { return std::holds_alternative<JsonNode::Object>(node_->value); }

bool JsonField::get_bool() const { return get_typed_value<bool>(*node_, "true or false"); }
const std::string& JsonField::get_string() const { return get_typed_value<std::string>(*node_, "a string"); }
double JsonField::get_number() const { return get_number(-limits::kMaxNumberMagnitude, limits::kMaxNumberMagnitude); }

double JsonField::get_number(double min, double max) const {
  const double value = get_typed_value<double>(*node_, "a number");
  if (value < min || value > max) {
    throw make_error(std::format("{:.15g} is out of range", value),
                     std::format("use a number from {:.15g} to {:.15g}", min, max));
  }
  return value;
}

int JsonField::get_int(int min, int max) const {
  const double value = get_number(min, max);
  if (value != std::floor(value)) throw make_error(std::format("{} is not an integer", value), "round it");
  return static_cast<int>(value);
}

Vec2 JsonField::get_vec2() const {
  const std::vector<JsonNode>& items = get_typed_value<JsonNode::Array>(*node_, "an array [x, y]").items;
  if (items.size() != 2) throw make_error(std::format("expected 2 numbers, found {}", items.size()), "write [x, y]");
  return {JsonField(items[0]).get_number(), JsonField(items[1]).get_number()};
}

std::filesystem::path JsonField::get_path() const {
  const std::string& path_text = get_string();
  if (path_text.empty()) throw make_error("the path is empty", "specify a file path");
  if (std::ranges::any_of(path_text, [](unsigned char byte) { return byte < ' '; })) {
    throw make_error("an unescaped backslash produced a control character in the path " + quote_text(path_text),
                     R"(write paths with / or \\)");
  }
  return resolve_path(get_file(), path_text);
}

std::vector<JsonField> JsonField::get_items() const {
  return make_fields(get_typed_value<JsonNode::Array>(*node_, "an array").items);
}
std::vector<JsonField> JsonField::get_members() const { return make_fields(get_member_nodes(*node_)); }

std::vector<JsonField> JsonField::get_children() const {
  if (is_array()) return get_items();
  return is_object() ? get_members() : std::vector<JsonField>{};
}

std::optional<JsonField> JsonField::find_member(std::string_view name) const {
  for (const JsonNode& member : get_member_nodes(*node_)) {
    if (member.key == name) return JsonField(member);
  }
  return std::nullopt;
}

JsonField JsonField::operator[](std::string_view name) const {
  if (const auto member = find_member(name)) return *member;
  throw make_error(std::format("{} is missing", quote_text(name)), "add it");
}

double JsonField::get_number_or(std::string_view name, double default_value) const {
  const auto member = find_member(name);
  return member ? member->get_number() : default_value;
}

bool JsonField::get_bool_or(std::string_view name, bool default_value) const {
  const auto member = find_member(name);
  return member ? member->get_bool() : default_value;
}

std::string JsonField::get_string_or(std::string_view name, std::string_view default_value) const {
  const auto member = find_member(name);
  return member ? member->get_string() : std::string(default_value);
}

void JsonField::require_known_keys(std::span<const std::string_view> valid_keys) const {
  for (const JsonNode& member : get_member_nodes(*node_)) {
    if (std::ranges::contains(valid_keys, member.key)) continue;
    const std::vector<std::string> names(valid_keys.begin(), valid_keys.end());
    throw JsonField(member).make_error("unknown key " + quote_text(member.key), suggest_key(member.key, names));
  }
}

const std::string& JsonField::get_key() const { return node_->key; }

const std::filesystem::path& JsonField::get_file() const {
  const JsonNode* root = node_;
  while (root->parent != nullptr) root = root->parent;
  return static_cast<const JsonRoot*>(root)->file;
}

std::string JsonField::get_pointer() const {
  if (node_->parent == nullptr) return "";
  const std::string prefix = JsonField(*node_->parent).get_pointer() + '/';
  if (const auto* array = std::get_if<JsonNode::Array>(&node_->parent->value)) {
    return prefix + std::to_string(node_ - array->items.data());
  }
  return prefix + replace_all(replace_all(node_->key, "~", "~0"), "/", "~1");
}

Error JsonField::make_error(std::string message, std::string fix) const {
  return Error({.file = get_file(),
                .location = node_->parent != nullptr ? get_pointer() : "top level",
                .message = std::move(message),
                .fix = std::move(fix)});
}

void check_limit(const JsonField& field, std::size_t count, std::size_t limit, std::string_view plural_noun) {
  if (count <= limit) return;
  throw field.make_error(std::format("there are more {} than the limit of {}", plural_noun,
                                     format_thousands(static_cast<long long>(limit))),
                         std::format("use fewer {}", plural_noun));
}

std::vector<JsonField> get_optional_items(const std::optional<JsonField>& array) {
  return array ? array->get_items() : std::vector<JsonField>{};
}

std::vector<JsonField> get_optional_members(const std::optional<JsonField>& object) {
  return object ? object->get_members() : std::vector<JsonField>{};
}

}  // namespace kadr::io

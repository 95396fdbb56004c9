#include "json_mutator.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <vector>

#include "support/random_generator.h"

namespace kadr {
namespace {

using Json = nlohmann::json;

void collect_values(Json& value, std::vector<Json*>& values) {
  values.push_back(&value);
  if (!value.is_structured()) return;
  for (Json& child : value) collect_values(child, values);
}

void mutate_value(Json& root, RandomGenerator& random) {
  constexpr std::array kNumbers{0.0, 1.0, -1.0, 2.0, 0.5, 3.0, 7.0, 90.0, 180.0, -360.0, 1e-9, 1e-300, 1e9, -1e9};
  std::vector<Json*> values;
  collect_values(root, values);
  const auto pick_element = [&random](const auto& items) {
    return items[random.generate_int(0, static_cast<int>(items.size()) - 1)];
  };
  Json& value = *pick_element(values);
  std::erase_if(values, [&](const Json* other) { return other->type() != value.type(); });
  const Json same_type_value = *pick_element(values);

  if (value.is_number() && !random.generate_bool(4)) {
    value = pick_element(kNumbers);
  } else if (value.is_boolean()) {
    value = !value.get<bool>();
  } else if (value.is_structured() && !value.empty() && random.generate_bool(2)) {
    value.erase(std::next(value.begin(), random.generate_int(0, static_cast<int>(value.size()) - 1)));
  } else if (value.is_structured() && !same_type_value.empty() && !random.generate_bool(4)) {
    const auto member =
        std::next(same_type_value.begin(), random.generate_int(0, static_cast<int>(same_type_value.size()) - 1));
    (value.is_object() ? value[member.key()] : value.emplace_back()) = *member;
  } else {
    value = same_type_value;
  }
}

}  // namespace

std::optional<std::string> mutate_json(std::string_view text, unsigned seed) {
  constexpr std::ptrdiff_t kMaxArrayCount = 2000;  // Bounds the nesting depth, to avoid a stack overflow.
  if (std::ranges::count(text, '[') > kMaxArrayCount) return std::nullopt;
  Json root = Json::parse(text, nullptr, /*allow_exceptions=*/false, /*ignore_comments=*/true);
  if (!root.is_structured()) return std::nullopt;
  RandomGenerator random(seed);
  for (int mutation_count = random.generate_int(1, 2); mutation_count > 0; --mutation_count) mutate_value(root, random);
  return root.dump();
}

}  // namespace kadr

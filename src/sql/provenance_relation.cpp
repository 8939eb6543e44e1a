#include "sql/provenance_relation.hpp"

#include <set>

#include "base/text.hpp"
#include "sql/provenance_node.hpp"
#include "sql/tokens.hpp"

namespace headrace::sql::tracing {

void absorb(Value& value, const Value& other) {
  value.from.insert(other.from.begin(), other.from.end());
  mark(value, other.wiring);
  value.copied = false;
  value.type.clear();
}

void absorb(Value& value, const Values& others) {
  for (const Value& other : others) absorb(value, other);
}

void absorb_with_name(Value& value, const Value& column) {
  absorb(value, column);
  mark(value, digest_of(column.name));
}

void mark(Value& value, const Digest& place) {
  value.wiring = Hasher().add(value.wiring).add(place).finish();
}

void unite(Value& value, const Value& other) {
  const bool copied = value.copied && other.copied && value.from == other.from;
  std::string type = value.type == other.type ? value.type : "";
  absorb(value, other);
  value.copied = copied;
  value.type = std::move(type);
}

bool has_name(const Value& value, std::string_view name) {
  return value.name.size() == name.size() && lower(value.name) == lower(name);
}

void rename(Values& columns, const std::vector<std::string>& aliases) {
  std::set<std::string> taken;
  for (std::size_t at = 0; at < columns.size(); ++at) {
    const std::string wanted = at < aliases.size() ? aliases[at] : columns[at].name;
    if (wanted.empty()) continue;
    std::string name = wanted;
    for (int suffix = 1; !taken.insert(lower(name)).second; ++suffix) name = wanted + "_" + std::to_string(suffix);
    columns[at].name = std::move(name);
  }
}

Values fields_of(const Value& value) {
  require(value.type.starts_with("STRUCT(") && value.type.ends_with(')'));
  const std::vector<Token> tokens = tokenize(value.type);
  Values fields;
  for (std::size_t first = 2, at = first; at < tokens.size(); ++at) {
    if (tokens[at].depth > 1 || (tokens[at].depth == 1 && !tokens[at].is(","))) continue;
    require(at > first + 1);
    Value field{.name = tokens[first].name(), .wiring = digest_of(tokens[first].text)};
    absorb(field, value);
    field.type = value.type.substr(tokens[first + 1].offset, tokens[at - 1].end() - tokens[first + 1].offset);
    fields.push_back(std::move(field));
    first = at + 1;
  }
  return fields;
}

}  // namespace headrace::sql::tracing

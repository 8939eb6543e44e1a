#include "sources/evidence.hpp"

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "engine/quote.hpp"

namespace headrace::sources {
namespace {

std::string number_type(const Evidence& evidence) {
  if (!has(evidence, trait::kFraction)) return "BIGINT";
  if (!has(evidence, trait::kInexact)) return "DOUBLE";
  if (has(evidence, trait::kNotFinite) || evidence.whole_digits + evidence.scale > 38) return "VARCHAR";
  return fmt("DECIMAL(38,{})", int{evidence.scale});
}

std::string moment_type(const Evidence& evidence) {
  if (has(evidence, trait::kZoned)) return has(evidence, trait::kUnzoned) ? "VARCHAR" : "TIMESTAMP WITH TIME ZONE";
  return has(evidence, trait::kClock) ? "TIMESTAMP" : "DATE";
}

/// Inside an object or a list, DuckDB's reader would make a DECIMAL by way of a DOUBLE.
std::string member_type(const JudgedColumn& member) {
  const std::string type = type_of(member);
  return type.starts_with("DECIMAL") ? "VARCHAR" : type;
}

}  // namespace

void add(JudgedColumn& total, const JudgedColumn& more) {
  add(total.evidence, more.evidence);
  for (const JudgedColumn& member : more.members) {
    if (total.members.size() > kMostFields) break;
    JudgedColumn& same = column_named(total.members, member.name);
    // JSON tells apart keys that a struct cannot.
    if (same.name != member.name) total.evidence.kinds = 0;
    add(same, member);
  }
}

JudgedColumn& column_named(std::vector<JudgedColumn>& columns, std::string_view name) {
  const auto found = std::ranges::find_if(columns, [&](const JudgedColumn& column) {
    return column.name.size() == name.size() && (column.name == name || lower(column.name) == lower(name));
  });
  return found != columns.end() ? *found : columns.emplace_back(std::string(name));
}

std::string type_of(const Evidence& evidence) {
  if (has(evidence, trait::kNested)) return "JSON";
  if (!has(evidence, trait::kValue) || has(evidence, trait::kVerbatim)) return "VARCHAR";
  switch (evidence.kinds) {
    case kind::kBoolean:
      return "BOOLEAN";
    case kind::kNumber:
      return number_type(evidence);
    case kind::kMoment:
      return moment_type(evidence);
    case kind::kTime:
      return "TIME";
    default:
      return "VARCHAR";
  }
}

std::string type_of(const JudgedColumn& column) {
  const std::vector<JudgedColumn>& members = column.members;
  if (column.evidence.kinds == kind::kList) return (members.empty() ? "VARCHAR" : member_type(members[0])) + "[]";
  if (column.evidence.kinds != kind::kObject || members.empty() || members.size() > kMostFields ||
      std::ranges::contains(members, "", &JudgedColumn::name)) {
    return type_of(column.evidence);
  }
  std::vector<std::string> fields;
  fields.reserve(members.size());
  for (const JudgedColumn& member : members)
    fields.push_back(engine::quote_name(member.name) + " " + member_type(member));
  return fmt("STRUCT({})", join(fields));
}

bool only_widens(const Evidence& before, const Evidence& after) {
  if (!has(before, trait::kValue)) return true;
  const std::string from = type_of(before);
  const std::string to = type_of(after);
  return from == to || (from == "DATE" && to == "TIMESTAMP") || (from == "BIGINT" && to == "DOUBLE") ||
         ((from == "BIGINT" || from.starts_with("DECIMAL")) && to.starts_with("DECIMAL"));
}

bool only_widens(const JudgedColumn& before, const JudgedColumn& after) {
  if (!has(before.evidence, trait::kNested)) return only_widens(before.evidence, after.evidence);
  const bool was_json = type_of(before) == "JSON";
  if (was_json || type_of(after) == "JSON") return was_json;
  for (std::size_t i = 0; i < before.members.size(); ++i) {
    const JudgedColumn& from = before.members[i];
    const JudgedColumn& to = after.members.at(i);
    if (!has(from.evidence, trait::kValue) || member_type(from) == member_type(to)) continue;
    if (member_type(to) == "VARCHAR" || !only_widens(from, to)) return false;
  }
  return true;
}

}  // namespace headrace::sources

#include "refresh/renamed_results.hpp"

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "project/method_keys.hpp"
#include "refresh/memo_names.hpp"
#include "refresh/run_key.hpp"
#include "store/objects.hpp"
#include "store/results.hpp"

namespace headrace::refresh {
namespace {

using store::Aspect;
using store::KeyPart;

bool names(const KeyPart& part, const std::string& table) {
  return (part.aspect == Aspect::Input || part.aspect == Aspect::View) && part.name == table;
}

std::optional<engine::Schema> schema_of(const store::Catalog& catalog, const KeyPart& input) {
  const auto version = input.version ? find_version(catalog, *input.version) : std::nullopt;
  return version.transform([](const engine::Version& found) { return found.schema; });
}

}  // namespace

RenamedResults::RenamedResults(const store::Catalog& catalog, const project::Definition& before,
                               const project::Definition& after, std::string from, std::string to,
                               const std::set<std::string>& retitled)
    : catalog_(catalog), from_(std::move(from)), to_(std::move(to)) {
  std::map<std::string, const project::Node*> now;
  for (const project::Node& node : after.nodes) now[lower(node.name)] = &node;
  for (const project::Node& node : before.nodes) {
    if (is_landed(node.kind) || retitled.contains(node.name)) continue;
    const project::Node& twin = *now.at(renamed(lower(node.name)));
    digests_[node.facts.digest] = twin.facts.digest;
    if (node.header.method == project::Method::Plain) continue;
    digests_[digest_of_method(node.header)] = digest_of_method(twin.header);
    auto& [old_order, new_order] = timed_[lower(node.name)];
    for (const project::TimedInput& input : node.header.timing.inputs) old_order.push_back(lower(input.name));
    for (const project::TimedInput& input : twin.header.timing.inputs)
      new_order.push_back(lower(input.name) == to_ ? from_ : lower(input.name));
  }
}

std::string RenamedResults::renamed(const std::string& name) const {
  return name == from_ ? to_ : name;
}

store::KeyParts RenamedResults::renamed(store::KeyParts parts) const {
  for (KeyPart& part : parts) {
    if (names(part, from_)) part.name = to_;
    if (!is_code(part.aspect)) continue;
    // SQL that the files no longer have was not rewritten, so with the new names it must match nothing.
    const auto known = digests_.find(part.digest);
    part.digest = known != digests_.end() ? known->second : Hasher().add(part.digest).add(from_).finish();
  }
  for (const auto alike :
       parts | std::views::chunk_by([](const KeyPart& a, const KeyPart& b) { return a.aspect == b.aspect; }))
    std::ranges::sort(alike, {}, &KeyPart::name);
  return parts;
}

void RenamedResults::rename_shapes(store::Memo& memo) const {
  const KeyPart* input = find_input(memo.basis, from_);
  const auto schema = input != nullptr ? schema_of(catalog_, *input) : std::nullopt;
  if (!schema || memo.shapes == Digest()) return;
  memo.shapes -= shape_of(from_, *schema);
  memo.shapes += shape_of(to_, *schema);
}

void RenamedResults::rename_intervals(const std::string& model, store::Memo& memo) const {
  const auto timed = timed_.find(model);
  if (timed == timed_.end() || timed->second.first.empty()) return;
  const auto& [old_order, new_order] = timed->second;
  const auto columns_of = [&](const KeyPart& part) -> std::optional<Digest> {
    if (part.aspect != Aspect::Input ||
        !std::ranges::contains(old_order, part.name == to_ ? from_ : lower(part.name), lower))
      return std::nullopt;
    return digest_of(schema_of(catalog_, part).value_or(engine::Schema()));
  };
  if (interval_names(memo.basis, columns_of).plan != memo.plan) return;
  const IntervalNames now = interval_names(renamed(memo.basis), columns_of);
  memo.plan = now.plan;
  memo.epoch.id = now.epoch;
  const auto reaches = std::exchange(memo.epoch.reaches, {});
  for (const std::string& input : new_order)
    memo.epoch.reaches.push_back(reaches.at(std::ranges::find(old_order, input) - old_order.begin()));
}

void RenamedResults::carry_over(const store::Manifest& manifest, std::map<RunKey, RunKey>& keys) const {
  for (const store::Entry& entry : manifest.with_dormant()) {
    auto result =
        entry.key && entry.version && !keys.contains(*entry.key) ? find_result(catalog_, *entry.key) : std::nullopt;
    if (!result || std::ranges::none_of(result->parts, [&](const KeyPart& part) { return names(part, from_); }))
      continue;
    rename_shapes(result->memo);
    rename_intervals(entry.identity(), result->memo);
    result->memo.basis = renamed(std::move(result->memo.basis));
    result->parts = renamed(std::move(result->parts));
    put_result(catalog_, keys[*entry.key] = key_of(result->parts), *result);
  }
}

}  // namespace headrace::refresh

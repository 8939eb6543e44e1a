#include "refresh/precedent.hpp"

#include <algorithm>

#include "refresh/kept_version.hpp"
#include "refresh/past.hpp"
#include "store/results.hpp"

namespace headrace::refresh {
namespace {

using project::Method;

/// The batch that was just applied keeps the key that it had then.
void add_past_to_key(const Execution& execution, Method method, Precedent& precedent) {
  const auto last = precedent.previous(execution.store.catalog);
  if (last && differences(last->parts, precedent.parts).empty() && !execution.request.everything) {
    precedent.parts = last->parts;
  } else {
    precedent.parts.push_back(past_part(method, precedent.current, execution.run.id));
  }
}

Match find_match(const Execution& execution, Method method, Precedent& precedent) {
  if (precedent.current && precedent.before->key == precedent.key)
    return precedent.current_is_intact ? Match::Current : Match::Damaged;
  const auto result = store::find_result(execution.store.catalog, precedent.key);
  // What a twin found in this very run is passed over, or the report would depend on which of them came first.
  if (!result || result->run == execution.run.id) return Match::None;
  // An interval model's states are its rows without a time, which its checks need.
  const auto is_there = [&](const VersionId& id) { return find_intact(execution.store, id).has_value(); };
  if (method == Method::Interval && !std::ranges::all_of(result->memo.states, is_there)) return Match::None;
  precedent.earlier_effort = result->effort;
  precedent.earlier = find_intact(execution.store, result->version);
  return precedent.earlier ? Match::Earlier : Match::None;
}

}  // namespace

std::optional<store::Result> Precedent::previous(const store::Catalog& catalog) const {
  auto result = current ? store::find_result(catalog, before->key.value()) : std::nullopt;
  // A twin or a failed run may have answered the key with other parts, and the memo is about those.
  if (result && result->version != before->computed()) result->memo = {};
  return result;
}

Precedent find_precedent(Execution& execution, NodeIndex index) {
  const project::Node& node = execution.definition.nodes[index];
  const Method method = node.header.method;
  Slot& slot = execution.slots[index];
  Precedent precedent{.parts = key_parts_of(node, execution.capture()),
                      .before = keeps_past(method) ? slot.past : slot.before};
  if (precedent.before != nullptr && precedent.before->version) {
    precedent.current = keeps_past(method) ? load_past(execution, index) : std::move(slot.version_before);
    precedent.current_is_intact = precedent.current && execution.store.parts.intact(*precedent.current);
  }
  if (keeps_past(method)) add_past_to_key(execution, method, precedent);
  precedent.key = key_of(precedent.parts);
  precedent.match = find_match(execution, method, precedent);
  return precedent;
}

}  // namespace headrace::refresh

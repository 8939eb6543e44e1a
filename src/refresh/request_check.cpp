#include "refresh/request_check.hpp"

#include "base/fmt.hpp"

namespace headrace::refresh {

void check_request(const Request& request, const project::Definition& definition, Timestamp now) {
  if (request.as_of && !request.reset.empty())
    throw Error(Code::Usage, "--as-of changes nothing, so it cannot go with --reset");
  if (const auto& backfill = request.backfill) {
    interval_model(definition, backfill->model);
    if (backfill->from >= backfill->to) throw Error(Code::Usage, "--from must be before --to, which is excluded");
    if (backfill->to > now) throw Error(Code::Usage, "a backfill ends by now; give a --to that is not in the future");
  }
  std::ignore = request.selection.chosen(definition);
}

const project::Node& interval_model(const project::Definition& definition, std::string_view name) {
  const project::Node& node = definition.nodes[definition.index_of(name)];
  if (node.header.method == project::Method::Interval) return node;
  throw Error(Code::Usage, fmt("{} has no intervals; only a model with 'kind: interval' does", node.name));
}

}  // namespace headrace::refresh

#include "incremental/apart.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "incremental/tracer.hpp"

namespace headrace::incremental {

std::expected<Apart, std::string> trace_apart(engine::Connection& connection, const project::Definition& definition,
                                              const project::Node& model, const compile::SchemaOf& schema_of,
                                              const std::string& column, std::optional<project::Grain> grain) {
  try {
    const FlatQuery query(connection, definition, model);
    Tracer tracer(connection, query, schema_of, grain);
    tracer.trace(query.root, lower(column));
    Apart apart;
    for (Use use = 0; use < std::ssize(query.uses); ++use) {
      if (tracer.origins.contains(use)) {
        apart.origins.push_back({query.uses[use], tracer.origins[use]});
      } else {
        apart.others.push_back(query.uses[use]);
      }
    }
    return apart;
  } catch (const Unproven& unproven) {
    return std::unexpected(unproven.reason);
  } catch (const Error& error) {
    if (error.code() == Code::Cancelled) throw;
    return std::unexpected("its query does not run when it is taken apart");
  }
}

}  // namespace headrace::incremental

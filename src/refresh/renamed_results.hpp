#pragma once

#include <map>
#include <set>
#include <string>

#include "project/definition.hpp"
#include "store/database.hpp"
#include "store/manifest.hpp"
#include "store/result.hpp"

namespace headrace::refresh {

/// A rename changes the SQL of a model's readers, and so their keys, but not their rows. This gives each of their
/// results a twin under its new key.
class RenamedResults {
 public:
  /// `from` and `to` are identities. `retitled` names the nodes that the rename did change in meaning.
  RenamedResults(const store::Catalog& catalog, const project::Definition& before, const project::Definition& after,
                 std::string from, std::string to, const std::set<std::string>& retitled);

  /// Stores the twins for the tables of a run, and adds their keys to `keys`.
  void carry_over(const store::Manifest& manifest, std::map<RunKey, RunKey>& keys) const;

 private:
  [[nodiscard]] std::string renamed(const std::string& name) const;
  [[nodiscard]] store::KeyParts renamed(store::KeyParts parts) const;
  void rename_shapes(store::Memo& memo) const;
  void rename_intervals(const std::string& model, store::Memo& memo) const;

  const store::Catalog& catalog_;
  std::string from_;
  std::string to_;
  /// From those of the SQL and headers before the rename to those after it.
  std::map<Digest, Digest> digests_;
  /// The timed inputs of each interval model, in their order before the rename and after it, by their earlier names.
  std::map<std::string, std::pair<std::vector<std::string>, std::vector<std::string>>> timed_;
};

}  // namespace headrace::refresh

#pragma once

#include <optional>
#include <set>
#include <string>

#include "base/error.hpp"
#include "store/database.hpp"

// What an owner has taken out of service. No run changes any of it.
namespace headrace::store {

struct Withdrawals {
  /// The whole project is demoted.
  bool project = false;
  /// It can be read, but starts no run.
  bool runs_off = false;
  /// The demoted tables, by identity.
  std::set<std::string> tables;

  /// Nothing unless the table is demoted.
  [[nodiscard]] std::optional<Problem> refusal_of(const std::string& identity) const;

  /// Each throws `Withdrawn`.
  void require_readable() const;
  void require_readable(const std::string& identity) const;
  void require_runnable() const;
};

Withdrawals load_withdrawals(const Catalog& catalog);
/// Call it in the transaction that loaded them.
void save_withdrawals(const Catalog& catalog, const Withdrawals& withdrawals);

/// Names the project's withdrawal as the reason for a cancellation, if it is withdrawn.
void explain_cancellation(const Catalog& catalog, Problem& problem);

}  // namespace headrace::store

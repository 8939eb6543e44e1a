#pragma once

#include <mutex>
#include <vector>

#include "sources/selection.hpp"
#include "sources/slot.hpp"

namespace headrace::sources {

struct Judgement {
  Table table;
  std::vector<JudgedColumn> judged;
};

/// Decides the source's columns, and each field's spelling, once every new file has been judged whole. `before` is
/// what the source remembers, of which only `version.schema` and `judged` count. Throws for a value in doubt, and for
/// types that do not go together.
Judgement judge_source(const Intake& intake, engine::Connection& connection, std::vector<Slot>& slots,
                       const store::Landing& before);

/// What the judgement will probably be, from the files seen so far, so that most are read only once. Thread-safe.
class Forecast {
 public:
  Forecast(const Intake& intake, const store::Landing& before);

  [[nodiscard]] bool knows(const Input& input);
  /// Takes in the fields' profiles as they are now, sets their spellings, and returns the table to write them to.
  Table learn(Input& input);

 private:
  const Intake& intake_;
  std::mutex mutex_;
  std::vector<JudgedColumn> columns_;
};

}  // namespace headrace::sources

#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "engine/connection.hpp"
#include "sources/conversion.hpp"
#include "sources/profile.hpp"

// SQL functions that convert a column of text and judge it in the same pass. A cell that does not fit becomes NULL and
// is noted, so that one pass tells the right type even when it was made with the wrong one.
namespace headrace::sources {

struct CellTally {
  const Conversion conversion;
  std::mutex mutex;
  Profile profile;
  /// Some cell was not converted.
  bool misfit = false;
};

/// Defines the functions, unless the engine has them.
void define_cell_functions(engine::Connection& connection);

/// Lets queries feed one column's cells to a tally, for as long as this lives.
class CellReader {
 public:
  CellReader(const Conversion& conversion, const Profile& start);

  /// A call on the VARCHAR expression `text`. It gives the converted value, or true if the conversion yields nothing.
  [[nodiscard]] std::string call(const std::string& text) const;
  [[nodiscard]] const CellTally& tally() const { return *tally_; }

 private:
  std::shared_ptr<CellTally> tally_;
  engine::Registry<CellTally>::Loan loan_;
};

}  // namespace headrace::sources

#pragma once

#include <memory>
#include <vector>

#include "sources/intake.hpp"
#include "sources/pieces.hpp"
#include "sources/survey.hpp"

namespace headrace::sources {

/// Small CSV files with one header and layout, written one after another as one file.
struct Pack {
  std::unique_ptr<Draft> file;
  /// With no part yet. Their `rows` are their lines that are not empty, which is the most that they can have.
  Pieces members;
};

/// Packs the survey's new files, if there are so many small ones that any pack is a small share of the source.
std::vector<Pack> pack_small_files(const Intake& intake, const Survey& found);

}  // namespace headrace::sources

#pragma once

#include "incremental/prover.hpp"

namespace headrace::incremental {

/// Takes the grouping out of `select`, which is left to read its groups from the table with that number, and to do the
/// rest: arithmetic on aggregates, HAVING, windows, ORDER BY and LIMIT. Throws `Unproven`, perhaps half way.
Grouping split_grouping(const Prover& prover, Tree& select, std::size_t number, Windows windows);

}  // namespace headrace::incremental

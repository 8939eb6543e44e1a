#pragma once

#include <string>
#include <vector>

#include "project/header.hpp"

// The keys of a contract, which models and sources share.
namespace headrace::project {

/// One entry under `columns:`. Its checks go to `contract`.
ColumnRule read_column(const Yaml& yaml, const std::string& file, Contract& contract, std::vector<Problem>& problems);

/// The value of `checks`, `on_violation`, `on_error` or `edge`.
void read_contract_key(const Yaml& yaml, const std::string& file, Contract& contract, std::vector<Problem>& problems);

/// Takes from `defaults` what `contract` leaves unsaid, and each check whose name it does not use.
void inherit(Contract& contract, const Contract& defaults);

}  // namespace headrace::project

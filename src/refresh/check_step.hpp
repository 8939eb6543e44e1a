#pragma once

#include "refresh/steps.hpp"

// Holds a table against its contract. A violation that rejects the rows is thrown, once it is in the entry.
namespace headrace::refresh {

/// Checks the version that the node's step settled, and settles the rows that its readers get.
void accept(Execution& execution, NodeIndex index, Byproducts byproducts = {});

/// Runs the checks that read other tables and only fail or warn. It writes nothing that the node's readers read.
void check_late(Execution& execution, NodeIndex index);

/// Checks some columns of a settled table whose rows passed another contract, by the checks that need no others.
/// `advice` ends the message.
void check_used_columns(Execution& execution, NodeIndex input, const std::function<bool(const std::string&)>& uses,
                        const std::string& advice);

/// Checks the columns that the model uses of each input which is carried, pinned or held from under another contract.
void check_kept_inputs(Execution& execution, NodeIndex index);

}  // namespace headrace::refresh

#pragma once

#include "base/digest.hpp"
#include "store/database.hpp"

// A digest of the last state of the project that its webhook accepted. It is all zeros at first.
namespace headrace::store {

Digest notified_state(const Catalog& catalog);
void set_notified_state(const Catalog& catalog, const Digest& state);

}  // namespace headrace::store

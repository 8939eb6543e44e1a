#pragma once

#include "remote/haul.hpp"

namespace headrace::remote {

/// Makes the haul hold exactly the rows of `fresh`, in as many of the `old` pieces as have lost no row, so that readers
/// can work from the change. Both have the haul's columns.
void share_unchanged(Haul& haul, Pieces old, Pieces fresh);

}  // namespace headrace::remote

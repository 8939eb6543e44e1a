#pragma once

#include "remote/haul.hpp"
#include "remote/intent.hpp"

// Each brings a haul up to date from one origin. It reads from the start unless the haul's cursor says `read`.
// Failures need not name the source.
namespace headrace::remote {

void fetch_url(Haul& haul, Timestamp now);
void fetch_url_stream(Haul& haul);
void fetch_postgres(Haul& haul, Timestamp now);
void fetch_delta(Haul& haul, const DeltaState& table);

}  // namespace headrace::remote

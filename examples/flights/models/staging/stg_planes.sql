/* headrace
kind: view
description: Registered aircraft.
tags: [staging]
*/
select tailnum as tail_number, year as year_built, manufacturer, seats
from raw.planes

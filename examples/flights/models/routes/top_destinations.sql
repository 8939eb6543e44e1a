/* headrace
description: The five destinations flown most from each airport.
tags: [routes, rankings]
*/
select
    origin,
    row_number() over (partition by origin order by flights desc, destination) as place,
    destination,
    destination_airport,
    flights
from route_delays
qualify place <= 5

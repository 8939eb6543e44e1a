/* headrace
description: The ten busy routes that are most often late.
tags: [routes, rankings]
*/
select origin, destination, destination_airport, flights, late_percent
from route_delays
where flights >= $min_route_flights
order by late_percent desc, origin, destination
limit 10

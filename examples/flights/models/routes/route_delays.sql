/* headrace
description: Punctuality on each route, with the delay that one flight in ten exceeds.
tags: [routes]
*/
select
    f.origin,
    f.destination,
    a.airport as destination_airport,
    count(*) as flights,
    count(distinct f.carrier) as carriers,
    percent_of(count(*) filter (where f.is_late), count(f.is_late)) as late_percent,
    median(f.arrival_delay) as median_delay,
    quantile_cont(f.arrival_delay, 0.9) as p90_delay
from stg_flights as f
left join stg_airports as a on a.code = f.destination  -- The list omits a few Caribbean airports.
group by f.origin, f.destination, a.airport

/* headrace
description: How arrivals fall into the bands of delay, by the hour of departure.
tags: [daily]
*/
with counted as (
    select hour(f.scheduled_departure) as departure_hour, b.band, count(*) as flights
    from stg_flights as f
    join delay_bands as b on f.arrival_delay between b.from_minutes and b.to_minutes
    group by all
)
select
    departure_hour,
    band,
    flights,
    percent_of(flights, sum(flights) over (partition by departure_hour)) as percent_of_hour
from counted

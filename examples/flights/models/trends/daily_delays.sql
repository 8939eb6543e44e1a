/* headrace
description: Departures, cancellations and delay by day and airport.
tags: [daily]
*/
select
    flight_date,
    origin,
    count(*) as flights,
    count(*) filter (where is_cancelled) as cancelled,
    count(departure_delay) as departed,
    sum(departure_delay) as delay_minutes
from stg_flights
group by flight_date, origin

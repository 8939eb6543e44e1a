/* headrace
description: What each kind of weather costs at each airport.
tags: [weather]
*/
select
    origin,
    conditions,
    count(*) as flights,
    percent_of(count(*) filter (where is_cancelled), count(*)) as cancelled_percent,
    round(avg(departure_delay), 1) as mean_delay,
    avg(visibility_miles) as mean_visibility_miles
from flight_weather
group by origin, conditions

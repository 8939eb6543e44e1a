/* headrace
description: Each airline's punctuality over all the days loaded.
tags: [carriers]
*/
select
    f.carrier,
    a.name as airline,
    count(*) as flights,
    sum(f.miles) as miles,
    percent_of(count(*) filter (where f.is_cancelled), count(*)) as cancelled_percent,
    percent_of(count(*) filter (where f.is_late), count(f.is_late)) as late_percent,
    round(avg(f.arrival_delay), 1) as mean_delay
from stg_flights as f
join raw.airlines as a on a.carrier = f.carrier
group by f.carrier, a.name

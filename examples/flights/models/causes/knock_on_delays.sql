/* headrace
description: How an aircraft's late arrival carries over to its next trip that day.
tags: [fleet]
*/
with trips as (
    select
        carrier,
        departure_delay,
        lag(is_late) over (
            partition by tail_number, flight_date
            order by scheduled_departure, carrier, flight_number, origin
        ) as previous_was_late
    from stg_flights
    where tail_number is not null and not is_cancelled
)
select
    carrier,
    count(*) as repeat_trips,
    round(avg(departure_delay) filter (where previous_was_late), 1) as mean_delay_after_late,
    round(avg(departure_delay) filter (where not previous_was_late), 1) as mean_delay_otherwise
from trips
where previous_was_late is not null
group by carrier

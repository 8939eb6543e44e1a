/* headrace
description: Mean departure delay at each airport, for the day and the week up to it.
tags: [daily]
*/
select
    flight_date,
    origin,
    flights,
    round(delay_minutes / departed, 1) as day_mean_delay,
    round(sum(delay_minutes) over last_week / sum(departed) over last_week, 1) as week_mean_delay
from daily_delays
window last_week as (
    partition by origin
    order by flight_date
    range between interval 6 days preceding and current row
)

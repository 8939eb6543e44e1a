/* headrace
description: Airlines ranked within each month, the most punctual first.
tags: [carriers, rankings]
*/
with monthly as (
    select
        date_trunc('month', flight_date)::date as month,
        carrier,
        count(*) as flights,
        percent_of(count(*) filter (where is_late), count(is_late)) as late_percent
    from stg_flights
    group by all
    having count(is_late) >= 100
)
select
    month,
    row_number() over (partition by month order by late_percent, carrier) as place,
    carrier,
    flights,
    late_percent
from monthly

/* headrace
description: Whether older aircraft run later, in steps of five years.
tags: [fleet]
*/
select
    (year(f.flight_date) - p.year_built) // 5 * 5 as age_from_years,
    count(distinct f.tail_number) as planes,
    count(*) as flights,
    percent_of(count(*) filter (where f.is_late), count(f.is_late)) as late_percent
from stg_flights as f
join stg_planes as p on p.tail_number = f.tail_number
where p.year_built is not null
group by all

/* headrace
description: One row for each scheduled departure. Delays are in minutes.
tags: [staging]
*/
select
    make_date(year, month, day) as flight_date,
    make_timestamp(year, month, day, hour, minute, 0) as scheduled_departure,
    time_hour as weather_hour,
    carrier,
    flight as flight_number,
    tailnum as tail_number,
    origin,
    dest as destination,
    distance as miles,
    dep_delay as departure_delay,
    arr_delay as arrival_delay,
    dep_time is null as is_cancelled,
    arr_delay >= $late_minutes as is_late  -- NULL if the flight never arrived
from raw.flights

/* headrace
description: Each flight with the weather at its airport in the hour it was due out.
tags: [weather]
*/
select
    f.scheduled_departure,
    f.carrier,
    f.flight_number,
    f.origin,
    f.departure_delay,
    f.is_cancelled,
    coalesce(w.conditions, 'not recorded') as conditions,
    w.fahrenheit,
    w.visibility_miles
from stg_flights as f
left join stg_weather as w on w.origin = f.origin and w.weather_hour = f.weather_hour

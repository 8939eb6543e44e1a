/* headrace
description: Hourly readings at the three airports, with the worst condition named.
tags: [staging, weather]
columns:
  # Newark has a reading of 1,048 miles an hour.
  wind_mph: {min: 0, max: 200}
  fahrenheit: {min: -40, max: 120}
checks:
  - unique: [origin, weather_hour]
on_violation: quarantine
*/
select
    origin,
    time_hour as weather_hour,
    temp as fahrenheit,
    wind_speed as wind_mph,
    precip as precipitation_inches,
    visib as visibility_miles,
    case
        when precip > 0 and temp <= 32 then 'snow or ice'
        when precip > 0 then 'rain'
        when visib < 3 then 'fog or haze'
        when wind_speed >= 25 or wind_gust >= 35 then 'high wind'
        else 'fair'
    end as conditions
from raw.weather

/* headrace
description: One row for each scheduled departure. Delays are in minutes.
tags: [staging]
columns:
  flight_date: {type: date, not_null: true}
  carrier: {not_null: true, references: raw.airlines.carrier}
  origin: {values: [EWR, JFK, LGA]}
  # The list of airports lacks four in Puerto Rico and the Virgin Islands.
  destination: {references: stg_airports.code, tolerate: 3%}
  # A registration in the United States starts with N. Four flights have D942DN.
  tail_number: {pattern: "N[0-9A-Z]{2,5}", on_violation: quarantine}
checks:
  - unique: [scheduled_departure, carrier, flight_number]
  - {name: cancelled_never_arrives, require: not is_cancelled or arrival_delay is null}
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

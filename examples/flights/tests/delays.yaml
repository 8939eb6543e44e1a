- name: cancelled flights do not count towards the share that is late
  model: carrier_delays
  given:
    raw.airlines:
      - {carrier: UA, name: United}
    stg_flights:
      - {carrier: UA, is_cancelled: false, is_late: true}
      - {carrier: UA, is_cancelled: false, is_late: false}
      - {carrier: UA, is_cancelled: true}
  expect:
    - {airline: United, flights: 3, cancelled_percent: 33.3, late_percent: 50}

- name: a delay carries over to the same aircraft's next trip, and not to the next day
  model: knock_on_delays
  given:
    stg_flights:
      - &trip {carrier: UA, tail_number: N1, is_cancelled: false, flight_date: 2013-01-01,
               scheduled_departure: 2013-01-01 06:00, is_late: true, departure_delay: 40}
      - {<<: *trip, scheduled_departure: 2013-01-01 12:00, departure_delay: 30}
      - {<<: *trip, scheduled_departure: 2013-01-02 06:00, flight_date: 2013-01-02}
      - {<<: *trip, scheduled_departure: 2013-01-01 18:00, tail_number: N2}
  expect:
    - {repeat_trips: 1, mean_delay_after_late: 30, mean_delay_otherwise: null}

- name: the week is seven days of the calendar, even with days missing
  model: rolling_delays
  given:
    daily_delays:
      - {flight_date: 2013-01-01, departed: 1, delay_minutes: 100}
      - {flight_date: 2013-01-07, departed: 3, delay_minutes: 20}
      - {flight_date: 2013-01-08, departed: 1, delay_minutes: 4}
  expect:
    - {flight_date: 2013-01-01, week_mean_delay: 100}
    - {flight_date: 2013-01-07, week_mean_delay: 30}
    - {flight_date: 2013-01-08, week_mean_delay: 6}

# The bands are the seed's own rows.
- name: each delay falls into exactly one band
  model: delay_distribution
  given:
    stg_flights:
      - {arrival_delay: -1}
      - {arrival_delay: 0}
      - {arrival_delay: 14}
      - {arrival_delay: 15}
  expect:
    - {band: early, percent_of_hour: 25}
    - {band: up to a quarter of an hour, percent_of_hour: 50}
    - {band: up to an hour, percent_of_hour: 25}

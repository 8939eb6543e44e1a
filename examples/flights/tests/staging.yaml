- name: a flight is late from the threshold on, and neither late nor on time if it never arrived
  model: stg_flights
  vars: {late_minutes: 10}
  given:
    raw.flights:
      - {flight: 1, dep_time: 517, arr_delay: 9}
      - {flight: 2, dep_time: 533, arr_delay: 10}
      - {flight: 3}
  expect:
    - {flight_number: 1, is_cancelled: false, is_late: false}
    - {flight_number: 2, is_cancelled: false, is_late: true}
    - {flight_number: 3, is_cancelled: true, is_late: null}

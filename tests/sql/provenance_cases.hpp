#pragma once

namespace headrace::sql {

struct UsedColumns {
  const char* query;
  const char* used;
};

/// Valid queries over `SampleTables`, each with exactly the columns that the analysis reports.
inline constexpr UsedColumns kUsedColumns[] = {
    // Unused columns of CTEs, subqueries and views.
    {"with x as (select * from t) select a from x", "t.a"},
    {"with x as (from t), y as (select a, b + c as k from x where c > 0) select a from y", "t.a t.c"},
    {"with x as (from duckdb_tables()) select a from t", "t.a"},
    {"with x as (from t), t as (select 1 as a) select a from x", "t.a"},
    {"with t as (select b as a from t) select a from t", "t.b"},
    {"with x(p, q) as (from t) select q from x", "t.b"},
    {"select a from (select a, lower(w) as k, sum(b) over () from t)", "t.a"},
    {"select vb from v", "t.b t.w"},
    {"select count(*), count(*) over () from t", ""},
    {"select 1 from (select sum(a) from t)", ""},
    {"select a_1 from (select t.a, d as a from t, u)", "u.d"},
    {"select q from t x(p, q)", "t.b"},
    {"select \"sum(a)\" from (select sum(a) from t)", "t.a"},
    // Names.
    {"select RAW.Events.ID, events.B from raw.events", "raw.events.Id raw.events.b"},
    {"select x.id from raw.events X", "raw.events.Id"},
    {"select s.f, t.s.g from t", "t.s"},
    {"select u from u", "u.a u.d u.e"},
    {"select w.lower(), t.a.abs() from t", "t.a t.w"},
    {"select #2 from t", "t.b"},
    {"select #8 from t, u", "u.d"},
    {"select a, current_date > date '2000-01-01' from t", "t.a"},
    {"select list_transform(l, x -> x + b) from t", "t.b t.l"},
    {"select list_reduce([1, a], lambda x, y: x + y) from t", "t.a"},
    {"select lower(to_json(s) -> 'f') from t", "t.s"},
    // Stars.
    {"select * exclude (a, l, s) from t", "t.b t.c t.w"},
    {"select * replace (a + 1 as d) from u", "u.a u.e"},
    {"select z from (select * rename (d as z) from u)", "u.d"},
    {"select u.* from t, u", "u.a u.d u.e"},
    {"select a from (select * exclude (t.a) from t, u)", "u.a"},
    {"select s.* from t", "t.s"},
    {"select * like 'd%' from u", "u.d"},
    {"select * not ilike 'D' from u", "u.a u.e"},
    {"select * similar to 'd' from raw.events", "raw.events.Id raw.events.d"},
    {"select columns('^[ab]') from t", "t.a t.b"},
    {"select columns(['E', 'a']) from u", "u.a u.e"},
    {"select columns(n -> n like 'd%') from u", "u.d"},
    {"select d from (select max(columns(*)) from u)", "u.d"},
    {"select top_e from (select max(columns(*)) as \"top_\\0\" from u)", "u.e"},
    {"select coalesce(*columns('d|e')) from u", "u.d u.e"},
    {"select 1 from u where columns(* exclude (a)) > 0", "u.d u.e"},
    // Joins.
    {"select c from t join u on t.b = u.d", "t.b t.c u.d"},
    {"select e from t left join u using (a)", "t.a u.a u.e"},
    {"select a from t full join u using (a) join v using (a)", "t.a t.w u.a"},
    {"select c from t natural join raw.events", "raw.events.b t.b t.c"},
    {"select * from u semi join t on d = b", "t.b u.a u.d u.e"},
    {"select a from u anti join t using (a)", "t.a u.a"},
    {"select count(*) from t asof join u on t.b >= u.d", "t.b u.d"},
    {"select c, e from t positional join u", "t.c u.e"},
    {"select k from t, lateral (select b + 1 as k, c as unread)", "t.b"},
    {"select x.d from (t join u on t.a = u.a) x", "t.a u.a u.d"},
    // Aliases and columns.
    {"select k from (select a + 1 as j, j + 1 as k from t)", "t.a"},
    {"select 1 from (select a as b from t where b > 0)", "t.b"},
    {"select 1 from (select a as k from t where k > 0)", "t.a"},
    {"select 1 from (select max(a) as b from t group by b)", "t.b"},
    {"select 1 from (select max(a) as b from t group by c having b > 1)", "t.a t.b t.c"},
    {"select 1 from (select a as b from t order by b limit 9)", "t.a"},
    {"select 1 from (select a as b from t order by b + 1 limit 9)", "t.a t.b"},
    {"select c from (select c, rank() over (partition by a order by b) as n from t qualify n = 1)", "t.a t.b t.c"},
    // Grouping, sorting and limits.
    {"select n from (select a, count(*) as n, sum(b) + 1 as m from t group by all)", "t.a"},
    {"select 1 from (select sum(a), b + c from t group by 2)", "t.b t.c"},
    {"select count(*) from t group by rollup (a, b)", "t.a t.b"},
    {"select a from (select a, b from t order by all limit 3)", "t.a t.b"},
    {"select 1 from (select a, w from t order by 2 collate nocase limit 3)", "t.w"},
    {"select 1 from (select c, a from t order by #1 limit 3)", "t.c"},
    {"select a from (select distinct a, b from t)", "t.a t.b"},
    {"select 1 from (select distinct on (b) a, c from t)", "t.b"},
    {"select 1 from t limit (select max(d) from u) offset (select min(e) from u)", "u.d u.e"},
    {"select list(a order by b, a) filter (c > 0) from t", "t.a t.b t.c"},
    {"select lag(a, b, c) over x from t window x as (order by w, a, b, c)", "t.a t.b t.c t.w"},
    {"select a from t using sample 100 percent (bernoulli, 1)", "t.a"},
    // Subqueries.
    {"select c from t where exists (from u where d = b)", "t.b t.c u.d"},
    {"select c from t where b in (select a from u)", "t.b t.c u.a"},
    {"select (select max(e) from u where u.a = t.a) from t", "t.a u.a u.e"},
    {"select c from (select c, (select max(e) from u where d = b) from t)", "t.c"},
    {"select (with x as (select a as q) select (select max(q) from x) from u limit 1) from t", "t.a"},
    {"select (select max(q) from u, (select a as q)) from t", "u.a"},
    {"select (select max(s.f) from (select d as f from u) s) from t", "u.d"},
    // Set operations and recursion.
    {"select a from (select a, b from t union all select d, e from u)", "t.a u.d"},
    {"select a from (select a, b from t union select d, e from u)", "t.a t.b u.d u.e"},
    {"select a from (select a, b from t except all select d, e from u)", "t.a t.b u.d u.e"},
    {"select d from (from u union all by name from raw.events)", "raw.events.d u.d"},
    {"select 1 from (select a, b from t union all select d, e from u order by 2 limit 3)", "t.b u.e"},
    {"with recursive r(n, x, y, z, unread) as (select 0, a, b, c, w from t union all "
     "select n + 1, y, z, x, unread from r where n < 3) select x from r",
     "t.a t.b t.c"},
    // Rows out of values.
    {"select y from (values (1, 2)) v(x, y)", ""},
    {"select col1 from t, (values (a, b))", "t.b"},
    {"select 1 from t, range(b)", "t.b"},
    {"select n from t, unnest(l) with ordinality x(item, n)", "t.l"},
    {"select key from t, json_each(to_json(s))", "t.s"},
    {"select a from (select a, unnest(l) from t)", "t.a t.l"},
    {"select a from (select a, unnest(string_split(w, '1')) as part from t)", "t.a t.w"},
    {"select g from (select unnest(s), a from t)", "t.s"},
    {"select a from (select a, generate_subscripts(l, 1) from t)", "t.a t.l"},
    {"select a from (select a, regexp_split_to_table(w, '1') from t)", "t.a t.w"},
    // Macros.
    {"select twice(a) from t", "t.a"},
    {"select a from (select a, each(l) from t)", "t.a t.l"},
    {"select total(b) from t group by a", "t.a t.b"},
    // PIVOT and UNPIVOT.
    {"pivot t on a in (1, 2) using sum(b) group by c", "t.a t.b t.c"},
    {"select 1 from (pivot u on a in (1, 2 as two) using sum(d) as x)", "u.a u.e"},
    {"select name from (unpivot u on d, e)", "u.d u.e"},
    {"select 1 from (unpivot u on d, e into name k value n)", "u.d u.e"},
};

}  // namespace headrace::sql

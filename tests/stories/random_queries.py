"""Seeded queries over tables that all have the columns id, k, day, v, x and s.

Every query has one right answer: floats are quarters, which add up exactly, and no tie is open.
"""

COLUMNS = "id, k, day, v, x, s"

FILTERS = [
    "v > 2",
    "k is not null",
    "s <> 'a' or k = 1",
    "day >= date '2026-01-02'",
    "k in (select k from raw.dim)",
    "not exists (select 1 from raw.dim z where z.k = id % 5)",
    "v >= (select min(w) from raw.dim)",
    "k not in (select k from raw.dim where w = 3)",
    "exists (from raw.dim z where z.k = t.k and z.w > t.v)",
    "not exists (from raw.events z where z.id = t.id and z.s <> t.s)",
    "id in (select id from raw.events group by id having count(*) > 1)",
    "v >= (select avg(x) from raw.events z where t.day = day)",
    "(k in (select k from raw.dim)) is null or s = 'a'",
    "true",
    "true",
    "true",
]
JOINS = ["join", "join", "left join", "left join", "right join", "full join"]
AGGREGATES = [
    "count(*)",
    "count(v)",
    "sum(v)",
    "sum(id)",
    "sum(x)",
    "sum(v) filter (where k > 1)",
    "min(v)",
    "max(s)",
    "min(day)",
    "round(avg(v), 7)",
    "round(avg(id), 7)",
    "round(avg(x), 7)",
    "count(distinct k)",
    "median(x)",
    "list(id order by id)",
    "bool_or(v > 3)",
    "sum(id) - count(*)",
    "doubled(sum(id))",
    "spread(id)",
]
KEYS = ["k", "day", "s", "id % 3", "x", "coalesce(k, 0)", "[k]"]
MACROS = "create macro doubled(n) as n * 2; create macro spread(n) as max(n) - min(n);"


def pick(chance, tables):
    """The source, or the model before."""
    return tables[0] if chance.random() < 0.3 else tables[-1]


def rows_query(chance, tables):
    """A query with the common columns, so that others can read it."""
    a, b = pick(chance, tables), pick(chance, tables)
    where = chance.choice(FILTERS)
    join = chance.choice(JOINS)
    key = chance.choice(["k", "day", "s", "day, k"])
    looked_up = "e.id, e.k, e.day, e.v, e.x, d.label as s"
    return chance.choice(
        [
            f"select id + 1 as id, k, day, v, x * 2 as x, upper(s) as s from {a} t where {where}",
            f"with c as (select * from {a} t where {where}) select {COLUMNS} from c",
            f"select {COLUMNS} from {a} union all select {COLUMNS} from {b} t where {where}",
            f"select {COLUMNS} from {a} union all select 0, 0, null, 0, 0, 'total'",
            f"select {COLUMNS} from {a} union select {COLUMNS} from {b}",
            f"select unnest([id, -id]) as id, k, day, v, x, s from {a}",
            f"select {looked_up} from {a} e {join} raw.dim d on e.k = d.k",
            f"select {looked_up} from raw.dim d {join} {a} e using (k)",
            f"select {looked_up} from {a} e left join raw.dim d on e.k = d.k where d.w is null",
            f"select {looked_up} from {a} e, raw.dim d where e.k = d.k and d.w > 1",
            f"select {looked_up} from {a} e {join} (select k, max(label) as label from raw.dim"
            " group by k) d on e.k = d.k",
            f"select {COLUMNS} from {a} e {chance.choice(['semi', 'anti'])} join raw.dim using (k)",
            f"select e.id, f.k, e.day, f.v, e.x, f.s from {a} e {join} {b} f"
            " on e.id = f.id and e.day = f.day",
            f"select id, k, day, v, x, (select max(label) from raw.dim d where d.k = e.k) as s"
            f" from {a} e",
            f"select count(*) over (partition by {key}) as id, k, day, v, x, s from {a}",
            f"select {COLUMNS} from {a} qualify rank() over (partition by {key} order by id) <= 2",
            f"select distinct on (day) {COLUMNS} from {a} order by {COLUMNS}",
            f"select {COLUMNS} from (select *, rank() over (partition by {key} order by v) as r"
            f" from {a} t where {where}) where r = 1",
            f"select id, k, day, v, sum(x) over (order by id) as x, s from {a}",
            f"select distinct {COLUMNS} from {a}",
            f"select e.id, e.k, e.day, e.v, f.x, e.s from {a} e,"
            f" (select day, max(x) as x from {b} group by day) f where e.day = f.day",
            f"select id, k, day, lag(v) over (partition by {key} order by {COLUMNS}) as v, x, s"
            f" from {a}",
            f"select e.id, e.k, e.day, e.v, f.x, e.s from {a} e {join}"
            f" (select id, sum(x) as x from {b} group by id) f using (id)",
            f"select {looked_up} from {a} e left join (from raw.dim qualify rank() over"
            f" (partition by {chance.choice(['k', 'w'])} order by label) = 1) d on d.k = e.k",
            f"select {looked_up} from {a} e left join raw.dim d"
            f" on e.k = d.k {chance.choice(['and d.w < 2', 'or d.w = e.id', '+ 1'])}",
            f"select {looked_up} from {a} e left join raw.dim c on e.k = c.k"
            f" left join raw.dim d on d.k = {chance.choice(['c.w', 'e.id'])}",
            f"select {looked_up} from (select {COLUMNS} from {a} union all select {COLUMNS}"
            f" from {b}) e {join} raw.dim d on e.k is not distinct from d.k",
        ]
    )


def summary_query(chance, tables):
    source = pick(chance, tables)
    if chance.random() < 0.5:
        source = f"({rows_query(chance, tables)})"
    keys = chance.sample(KEYS, chance.choice([0, 1, 1, 1, 2]))
    names = [f"g{n}" for n in range(len(keys))]
    measures = chance.sample(AGGREGATES, chance.randint(1, 3))
    items = [f"{key} as {name}" for key, name in zip(keys, names, strict=True)]
    items += [f"{measure} as a{n}" for n, measure in enumerate(measures)]
    positions = [str(n + 1) for n in range(len(keys))]
    by = chance.choice(["all", *(", ".join(form) for form in (keys, names, positions))])
    grouped = f"select {', '.join(items)} from {source} t where {chance.choice(FILTERS)}"
    grouped += f" group by {by}" if keys else ""
    return chance.choice(
        [
            grouped,
            grouped,
            f"{grouped} having count(*) > 1",
            f"{grouped} order by all limit 3",
            f"with g as ({grouped}) select *, count(*) over () as groups from g",
            f"select count(*) as groups, max(a0) as most from ({grouped})",
            f"with g as ({grouped}) from g where a0 = (select max(a0) from g)",
            f"select k, count(*) / (select count(*) from {source} t) as a0"
            f" from {source} t group by k",
            f"select g.*, d.label from ({grouped}) g, raw.dim d where d.k = 1",
            f"select k, sum(id) as a0 from {source} t group by rollup (k)",
            f"select k + 1 as k, count(*) as a0 from {source} t group by k having k > 1",
        ]
    )

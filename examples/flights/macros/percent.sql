-- A share in percent, to one decimal; NULL when there is nothing to take a share of.
create macro percent_of(part, whole) as round(100 * part / nullif(whole, 0), 1);

# Prints the sources, lists and feed files that lost more than $most percent, or nothing.

# Counts are objects of {GROUP: {NAME: NUMBER}}.
def tally(entries): reduce entries as [$group, $name, $number] ({}; .[$group][$name] += $number);
def sources: tally(.[0].sources[] | [.list, .name, .keys]);
def totals: {all: map_values(add)};
def files: tally(split("\u0000")[] | select(. != "") | split(" ")
  | ["file", (.[1:] | join(" ")), (.[0] | tonumber)]);

# One that is gone counts as emptied, unless its group has a new name, to which it may have moved.
def losses($old; $new; $unit):
  $old | to_entries[] | .key as $group | .value as $before | ($new[$group] // {}) as $after
  | (($after | keys) - ($before | keys) != []) as $renamed
  | $before | to_entries[] | select($after[.key] != null or ($renamed | not))
  | ($after[.key] // 0) as $now
  | select(100 * (.value - $now) > ($most | tonumber) * .value)
  | "\($group) \(.key | tojson) went from \(.value) \($unit) to \($now)";

($old | sources) as $before | ($new | sources) as $after
| [losses($before; $after; "keys"), losses($old_sizes | files; $new_sizes | files; "bytes")]
| if . == [] then [losses($before | totals; $after | totals; "keys")] else . end
| select(. != []) | join(", ") + ", where a loss of \($most)% is allowed"

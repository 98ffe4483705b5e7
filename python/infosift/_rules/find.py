"""`find_errors`: from a table to its wrong cells."""

from infosift._base.names import Names
from infosift._base.options import real_number, seconds
from infosift._core.running import running
from infosift._exceptions import InputError
from infosift._prepare.loading import opened
from infosift._prepare.roles import Roles
from infosift._read import Data
from infosift._results.errors import Errors
from infosift._rules.draft import with_relations
from infosift._rules.rule import RulePairs, parse_rules
from infosift._rules.rule_set import RuleSet, open_for
from infosift._rules.run import DEFAULTS, Run


def find_errors(
    data: Data,
    *,
    rules: RuleSet | RulePairs | None = None,
    columns: Names | None = None,
    exclude: Names = (),
    min_probability: float = DEFAULTS["min_probability"],
    time_limit: float | None = DEFAULTS["time_limit"],
    threads: int | None = None,
    progress: bool | None = None,
) -> Errors[RuleSet]:
    """Find the cells that are likely to be wrong, with the value that each should have.

    No labels are needed. The evidence is the rules that the table nearly obeys, such as
    zip → city, rare spellings of common values, and form: placeholders, stray units, rare shapes
    and broken characters. A missing cell is reported if a rule can fill it. Nothing is changed
    until you call `apply`.

    Args:
        data: A frame, a dict of columns, a 2-D array or a file path.
        rules: Rules that you vouch for, beside those that are found: pairs of columns and target,
            or a `RuleSet`, whose stored values then count. Each exception to one is an error.
        columns: The columns to look at; by default, all. Those of `rules` are always among them.
        exclude: Columns to leave out.
        min_probability: The least probability that a reported cell is wrong.
        time_limit: Seconds after which the cells so far are returned, with a warning. `apply`
            then makes by default only the repairs that a cell's own text proves.
        threads: By default, the cores that the process may use. The result does not depend on it.
        progress: Whether to show progress; by default, on a terminal or in a notebook.

    Returns:
        The cells, likeliest first, and the `rules` that can check a later batch.

    Examples:
        >>> import infosift
        >>> table = {"zip": [1, 2, 3, 4] * 20, "city": ["Bern", "Bern", "Graz", "Oslo"] * 20}
        >>> table["city"][7] = "Olso"
        >>> infosift.find_errors(table).to_polars().row(0)[:4]
        (7, 'city', 'Olso', 'Oslo')
    """
    least, limit = real_number("min_probability", min_probability, most=1), seconds(time_limit)
    if isinstance(rules, RuleSet):
        table, known = open_for(rules, data)
    else:
        table = opened(data)
        known = parse_rules(() if rules is None else rules, table.names)
    in_rules = [name for rule in known for name in rule.names]
    chosen = Roles.of(table.names, ..., columns, exclude, in_rules, given_as="in a rule").candidates
    with running(threads, progress) as runner:
        run = Run.of(runner, table, known, chosen, min_probability=least, time_limit=limit)
    if not run.rows:
        raise InputError("the table has no rows")
    kept = run.rules_with_values()
    return run.errors(RuleSet(kept, with_relations(kept, run.found["relations"], run.sources)))

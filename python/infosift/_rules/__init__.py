"""Wrong cells, their repairs, and rules that check new batches."""

from infosift._rules.find import find_errors
from infosift._rules.rule_set import RuleSet

__all__ = ["RuleSet", "find_errors"]

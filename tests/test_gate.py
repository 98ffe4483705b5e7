"""The accuracy gate fails when a method is made worse. CI runs it on the methods as they are."""

import dataclasses
import json
from functools import partial

import pytest

import gate
import infosift

FLOORS = json.loads(gate.FLOORS.read_text())


def on_half_of_the_rows(function):
    return lambda table, *names, **options: function(table[::2], *names, **options)


def with_a_tenth_of_the_pvalue(function):
    def test(*arguments, **options):
        result = function(*arguments, **options)
        return dataclasses.replace(result, pvalue=result.pvalue / 10)

    return test


def with_options(**options):
    return lambda function: partial(function, **options)


@pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
@pytest.mark.parametrize(
    ("job", "worsen", "measure"),
    [
        ("select", with_options(n=1), "nulls with a finding"),
        ("discover", on_half_of_the_rows, "planted links found"),
        ("ci_test, analytic", with_a_tenth_of_the_pvalue, "nulls with a finding"),
        ("markov_blanket", on_half_of_the_rows, "planted links found"),
        ("learn_graph", on_half_of_the_rows, "planted links found"),
        ("profile", with_options(min_score=0.99), "planted rules found"),
        ("find_errors", with_options(min_probability=0.95), "planted swaps found"),
    ],
)
def test_it_fails_on_a_worse_method(job, worsen, measure, monkeypatch):
    name = job.partition(",")[0]
    monkeypatch.setattr(infosift, name, worsen(getattr(infosift, name)))
    assert measure in gate.failures(gate.measure(job), FLOORS[job])


@pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
def test_it_fails_when_apply_takes_every_suggestion(monkeypatch):
    apply = infosift.Errors.apply
    monkeypatch.setattr(infosift.Errors, "apply", lambda *both: apply(*both, min_probability=0.5))
    failed = gate.failures(gate.measure("find_errors"), FLOORS["find_errors"])
    assert failed == ["other cells changed by apply"]


def test_every_job_has_floors_on_thirty_tables():
    assert FLOORS.keys() == gate.JOBS.keys()
    assert len(gate.tables()) == 30

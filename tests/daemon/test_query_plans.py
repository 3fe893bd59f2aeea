"""Reading a page, an evaluation or a state costs the same however long the history is.

A store is never analyzed, so the plans of a small one are the plans of a large one.
"""
import re
import sqlite3
from contextlib import closing

import pytest

from harness import ROOT

QUERIES = {
    name: text for file in ("lists", "history") for name, text in re.findall(
        r"-- name: (\w+)\n(.*?)(?=\n\n|\Z)", (ROOT / f"sql/queries/{file}.sql").read_text(), re.S)}
ALWAYS_GIVEN = {"world", "from", "low_tick", "low_seq", "high_tick", "high_seq"}
ORDERS = {"ascending", "descending"}
BOUNDED_LISTS = {"list_worlds", "list_refusals"}


def parameters(text):
    return set(re.findall(r":(\w+)", text))


@pytest.fixture(scope="module")
def plan(reference):
    def explain(query, *given):
        text = "\n".join(line for line in QUERIES[query].splitlines()
                         if parameters(line) <= ALWAYS_GIVEN.union(given))
        text = re.sub(r":\w+|\?\d*", "?1", text)
        return [row[3] for row in connection.execute(f"EXPLAIN QUERY PLAN {text}", [1])]

    with closing(sqlite3.connect(f"file:{reference.db}?immutable=1", uri=True)) as connection:
        yield explain


def unbounded(steps):
    """The steps that read a whole table, or a whole world of one."""
    return [step for step in steps if "AUTOMATIC" in step or step.endswith("(world_id=?)")
            or re.fullmatch(r"SCAN \w+( USING .*)?", step)]


@pytest.mark.parametrize("query", [
    name for name in QUERIES if name.startswith("list_") and name not in BOUNDED_LISTS])
def test_a_list_is_read_in_order_from_its_cursor(plan, query):
    for given in parameters(QUERIES[query]) - ORDERS:
        for order in ORDERS:
            steps = plan(query, given, order)
            assert unbounded(steps) == [] and "USE TEMP B-TREE FOR ORDER BY" not in steps, given


@pytest.mark.parametrize("query", [
    name for name in QUERIES if name.startswith(("evaluation_", "state_", "session_", "run_"))])
def test_a_document_reads_only_its_own_part_of_history(plan, query):
    assert unbounded(plan(query)) == []


@pytest.mark.parametrize("query, given, index", [
    ("list_assignments", "unit", "assignment_rows_by_unit"),
    ("list_assignments", "session_id", "assignment_rows_by_session"),
    ("list_executions", "unit", "execution_rows_by_unit"),
    ("list_evaluations", "session_id", "evaluation_rows_by_session"),
    ("list_candidates", "session_id", "evaluation_rows_by_session"),
    ("list_claims", "unit", "claim_rows_by_unit"),
    ("list_query_runs", "unit", "run_rows_by_unit"),
    ("run_row", "world", "run_rows_by_number"),
    ("run_detail", "world", "run_rows_by_number"),
    ("state_next_sector", "world", "sector_rows_by_number"),
    ("state_next_cover", "world", "cover_rows_by_number"),
    ("session_setup", "world", "setup_rows_by_session")])
def test_one_sessions_or_units_rows_are_found_by_their_index(plan, query, given, index):
    for order in ORDERS:
        assert f"INDEX {index} " in "\n".join(plan(query, given, order))


@pytest.mark.parametrize("query", [
    "list_commits", "evaluation_units", "evaluation_batches", "evaluation_commits"])
def test_an_evaluations_spans_are_found_by_session_and_tick(plan, query):
    assert "PRIMARY KEY (world_id=? AND session=? AND tick>? AND tick<?)" in "\n".join(
        plan(query, "ascending"))

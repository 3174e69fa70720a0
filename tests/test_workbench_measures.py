import csv
import io
import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from retrievegpt.engine.workbench.comparison import disagreement
from retrievegpt.engine.workbench.measures import Evaluation, evaluate
from retrievegpt.engine.workbench.significance import contest, holm
from retrievegpt.engine.workbench.trec import run_lines

QRELS = "1 0 a 2\n1 0 b 0\n1 0 c 1\n1 0 z 1\n2 0 a 1\n3 0 q 1\n"
RUN = (
    "1 Q0 a 1 0.9 x\n1 Q0 b 2 0.6 x\n1 Q0 c 3 0.5 x\n1 Q0 d 4 0.1 x\n2 Q0 a 1 0.7 x\n9 Q0 a 1 1 x\n"
)


@pytest.fixture
def files(tmp_path):
    (tmp_path / "qrels").write_text(QRELS)
    (tmp_path / "a_1.run").write_text(RUN)
    (tmp_path / "b.run").write_text("1 Q0 b 1 9 x\n2 Q0 a 1 9 x\n3 Q0 q 1 9 x\n")
    return tmp_path / "qrels", tmp_path / "a_1.run", tmp_path / "b.run"


def test_a_topic_worked_out_from_the_definitions():
    qrels = {"1": {"a": 2, "b": 0, "c": 1, "z": 1}}
    found = evaluate(qrels, {"1": {"a": 0.9, "b": 0.6, "c": 0.5, "d": 0.1}}).overall
    ideal = 2 + 1 / math.log2(3) + 1 / 2
    expected = {
        "map": (1 + 2 / 3) / 3,
        "ndcg": (2 + 1 / 2) / ideal,
        "P_5": 2 / 5,
        "recip_rank": 1,
        "recall_1000": 2 / 3,
        "judged_10": 3 / 4,
        # Exactly 0.5 is not relevant, so a and b are accepted.
        "verdict_precision": 1 / 2,
        "verdict_recall": 1 / 3,
        "verdict_f1": 2 / 5,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_ties_go_to_the_higher_id_and_near_ties_are_not_ties():
    assert evaluate({"1": {"9": 1}}, {"1": {"10": 3.0, "9": 3.0}}).overall["map"] == 1
    assert evaluate({"1": {"9": 1}}, {"1": {"10": 3 + 1e-12, "9": 3.0}}).overall["map"] == 0.5


def test_negative_grades_are_unjudged_and_other_scores_have_no_verdict():
    found = evaluate({"1": {"a": -2, "b": 1}}, {"1": {"a": 12.0, "b": 7.0}}).overall
    assert (found["map"], found["judged_10"], found["verdict_f1"]) == (0.5, 0.5, None)


def test_eval_needs_no_library_and_counts_a_missing_topic_as_zero(cli, files, home):
    outcome = cli("eval", *files[:2], "--json", "-q")
    (found,) = json.loads(outcome.out)
    assert found["map"] == pytest.approx((5 / 9 + 1 + 0) / 3)
    assert (found["num_q"], found["per_query"]["3"]["P_10"]) == (3, 0)
    assert "No results for 1 topic (3)" in outcome.err
    assert "The qrels lack 1 topic (9)" in outcome.err
    assert not home.exists()
    (skipping,) = json.loads(cli("eval", *files[:2], "--json", "--skip-missing").out)
    assert skipping["map"] == pytest.approx((5 / 9 + 1) / 2)


def test_message_ids_that_match_nowhere_are_reported(cli, files, tmp_path):
    (tmp_path / "other").write_text("1 Q0 doc-a 1 9 x\n")
    assert "No message id of the run (doc-a)" in cli("eval", files[0], tmp_path / "other").err


def test_several_runs_make_one_table_in_each_format(cli, files, tmp_path):
    _, second = json.loads(cli("eval", *files, "--json").out)
    assert (second["wins"], second["ties"], second["losses"]) == (1, 1, 1)
    rows = list(csv.DictReader(io.StringIO(cli("eval", *files, "--format", "csv").out)))
    assert [float(row["map"]) for row in rows] == [0.518519, 0.666667]
    assert "| 0.6667 |" in cli("eval", *files, "--format", "markdown").out
    assert "0.5185" in cli("eval", *files).out
    cli("eval", *files, "-o", tmp_path / "table.tex")
    assert r"a\_1.run & 0.5185 &" in (tmp_path / "table.tex").read_text()


def test_eval_refuses_what_is_no_run_and_spares_its_inputs(cli, files):
    assert "neither a file nor a stored run" in cli("eval", files[0], "nowhere").err
    assert cli("eval", *files, "-o", files[0]).status == 1
    assert files[0].read_text() == QRELS


def test_the_test_is_scipys_paired_t_test():
    first, second = np.random.default_rng(0).random((2, 40))
    runs = [Evaluation({str(n): {"map": v} for n, v in enumerate(x)}) for x in (first, second)]
    assert contest(*runs, "map").p == pytest.approx(stats.ttest_rel(first, second).pvalue)
    assert contest(runs[0], runs[0], "map") == (0, 40, 0, 1.0)


def test_holms_correction():
    assert holm([0.04, 0.01, None, 0.03]) == pytest.approx([0.06, 0.03, None, 0.06])


def test_disagreement():
    assert [disagreement("ab", other) for other in ("ab", "ba", "cd", "")] == [0, 0.5, 1, 1]
    assert disagreement("", "") == 0


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(-1e30, 1e30) | st.floats(0, 1), max_size=8), st.integers(1, 300))
def test_written_scores_fall_strictly_even_in_single_precision(values, ties):
    scores = np.repeat(np.float32(sorted(values, reverse=True)), ties)
    lines = run_lines("q%s", [f"d{n}" for n in range(len(scores))], scores, "my run").splitlines()
    written = np.float32([float(line.split()[4]) for line in lines])
    assert len(lines) == len(scores)
    assert (written[:-1] > written[1:]).all()
    assert all(line.startswith("q%s Q0 ") and line.endswith(" my_run") for line in lines)

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evocontext.study.definition import Identity, Study
from evocontext.study.history_files import MAX_FILE_BYTES, from_file
from evocontext.study.sources import Unreadable
from evocontext.study.validation import read_spec
from tests.support.studies import rows_of, spec

SPEC = read_spec(
    spec(
        parameters=[
            {"name": "learning_rate", "type": "float", "min": 1e-5, "max": 1, "log": True},
            {"name": "steps", "type": "int", "min": 1, "max": 10**6},
            {"name": "switch", "type": "categorical", "values": ["--ema", "", "1,5"]},
            {"name": "bias", "type": "categorical", "values": [True, False], "default": True},
        ]
    )
)
HEADER = "learning_rate,steps,switch,bias,score\n"
CLEAN = HEADER + '0.003,2000,--ema,true,0.93\n1e-4,50,,false,-1.25\n0.5,7,"1,5",true,4\n'
EXPECTED = [
    ({"learning_rate": 0.003, "steps": 2000, "switch": "--ema", "bias": True}, 0.93),
    ({"learning_rate": 1e-4, "steps": 50, "switch": "", "bias": False}, -1.25),
    ({"learning_rate": 0.5, "steps": 7, "switch": "1,5", "bias": True}, 4),
]


def history_in(content):
    source = from_file("runs", content if isinstance(content, bytes) else content.encode(), SPEC)
    return Study(SPEC, Identity("study", "uid"), None, [source]).history


def results_in(content):
    return [(row.params, row.metrics["score"]) for row in rows_of(history_in(content))]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(HEADER, " Learning Rate , STEPS,Switch,Bias,Score\n").replace("true", "TRUE"),
        CLEAN.replace(HEADER, "params.learning_rate,params_steps,params.switch,params.bias,metrics.score\n"),
        "\n\nScore\nExported on Monday,,,,\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
        CLEAN.replace("\n", ",,\n").replace("2000", '"2,000"') + HEADER,
        CLEAN.replace(",", "\t").replace("1\t5", "1,5"),
        "sep=;\nlearning_rate;steps;switch;bias;score\n0,003;2.000;--ema;TRUE;0,93\n"
        "1,00E-04;50;;FALSE;\u22121,25\n0,5;7;1,5;TRUE;4\n",
        "\n".join(json.dumps({"params": params, "metrics": {"score": score}}) for params, score in EXPECTED),
        "\r\n\r\n".join(json.dumps(params | {"score": str(score), "host": [1]}) for params, score in EXPECTED),
    ],
)
def test_s8_a_file_means_the_same_however_it_was_saved(content):
    assert results_in(content) == EXPECTED
    assert history_in(content).counts.message is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("utf-16"), "not UTF-8.*save it as"),
        ("", "no column is named score; start with a header"),
        (CLEAN.replace("score", "scores"), "rename 'scores'"),
        (CLEAN.replace("bias", "score"), "columns 4 and 5 are both named score"),
        (CLEAN.replace("0.93", "0,93"), "line 2 has 6 cells"),
        (CLEAN.replace("0.93", "93%"), "line 2, score: '93%' is a percentage"),
        (CLEAN.replace("--ema", '"--ema'), "line 2 is not CSV"),
        ("steps;score\n5;1,234\n", "line 2, score: '1,234' could be 1.234 or 1234"),
        ('{"score": 1}\n{"score":\n', "line 2 is not a JSON object"),
        ('[{"score": 1}]', "one whole object on each line"),
    ],
)
def test_s8_what_cannot_be_read_for_certain_names_the_cause(content, message):
    with pytest.raises(Unreadable, match=f"^runs: .*{message}"):
        history_in(content)


def test_a_file_over_the_limit_is_refused():
    with pytest.raises(Unreadable, match="limit of 16 MiB"):
        history_in(b" " * (MAX_FILE_BYTES + 1))


def test_rows_without_a_result_or_outside_the_space_are_counted_by_their_line():
    counts = history_in(CLEAN + "0.1,5,,true,NaN\n0.1,5,,true\n2,5,,true,1\n").counts
    assert (counts.used, counts.skipped) == (3, 3)
    assert "line 5 was skipped: score is 'NaN'" in counts.message
    assert "line 7 was skipped: learning_rate is 2" in counts.message


def test_a_misspelt_column_does_not_silently_become_the_default():
    assert "no row gives bias" in history_in(CLEAN.replace("bias", "bais")).counts.message


def test_a_source_column_divides_a_file():
    rows = rows_of(history_in("Source,learning_rate,steps,switch,score\nmnist\0,0.1,1,,1\n2024,0.1,1,,2\n,0.1,1,,3\n"))
    assert [row.name for row in rows] == ["mnist", "2024", "runs"]


@given(
    st.lists(st.tuples(st.floats(1e-5, 1), st.integers(1, 10**6), st.floats(-1e9, 1e9)), max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from(".,"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_written_numbers_are_read_back_exactly(rows, separator, mark, quoting):
    rows, text = [(0.5, 1, 0.25), *rows], io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerow(["learning_rate", "steps", "score", "switch"])
    writer.writerows([*(repr(number).replace(".", mark) for number in row), ""] for row in rows)
    assert [(p["learning_rate"], p["steps"], score) for p, score in results_in(text.getvalue())] == rows


@given(st.sampled_from([CLEAN, '{"params": {"steps": 1}, "score": 1}']), st.integers(0, 99), st.text(max_size=5))
def test_damage_anywhere_is_either_counted_or_named(content, place, junk):
    try:
        counts = history_in(content[:place] + junk + content[place:]).counts
    except Unreadable as error:
        assert str(error).startswith("runs: ")
    else:
        assert counts.used == 3 or counts.message

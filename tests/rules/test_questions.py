"""Reading questions about structure, and the ontology that they are put in."""

import pytest

from alaya import ontology
from alaya.ontology import Structure
from alaya_recall.rules.graph import wondering
from alaya_recall.rules.graph.questions import Asked, read
from alaya_recall.rules.graph.reasoning import Case, Ground


@pytest.mark.parametrize(
    ("question", "asked"),
    [
        ("Who calls `charge`?", Asked("edges", "charge", "calls", "inbound")),
        ("which tests call the charge function", Asked("edges", "charge", "calls", "inbound")),
        ("what does Cart.pay call", Asked("edges", "Cart.pay", "calls", "outbound")),
        ("What does checkout depend on?", Asked("edges", "checkout", "depends_on", "outbound")),
        ("what uses redis", Asked("edges", "redis", "depends_on", "inbound")),
        ("who owns billing?", Asked("edges", "billing", "owned_by", "outbound")),
        ("what is owned by Ada", Asked("edges", "Ada", "owned_by", "inbound")),
        ("what contradicts 3fa85f64", Asked("edges", "3fa85f64", "contradicts", "inbound")),
        ("where is Ledger defined?", Asked("edges", "Ledger", "defines", "inbound")),
        ("list the tests for pay.py", Asked("edges", "pay.py", "tests", "inbound")),
        ("What breaks if I change the signature of f?", Asked("impact", "f")),
        ("is it safe to delete src/old.py", Asked("impact", "src/old.py")),
        ("what happens if redis goes down", Asked("impact", "redis")),
        ("If we rename Ledger, what breaks?", Asked("impact", "Ledger")),
        ("how is Ada related to redis", Asked("path", "Ada", other="redis")),
        ("does web depend on redis?", Asked("path", "web", "depends_on", "outbound", "redis")),
        ("how do we deploy?", None),
        ("what is the retry limit?", None),
        ("fix the failing test and update README.md", None),
        ("", None),
    ],
)
def test_a_question_is_read_as_edges_impact_or_a_path(question, asked):
    assert read(question) == asked


def test_closure_reaches_through_what_is_covered():
    assert ontology.closure("depends_on") >= {"calls", "imports", "requires", "tests"}
    assert ontology.closure("imports") == {"imports"}


def test_no_form_belongs_to_two_predicates_and_each_covered_one_exists():
    forms = [
        form
        for name, one in ontology.PREDICATES.items()
        for form in f"{name} {one.aliases} {one.inverses}".split()
    ]
    assert len(forms) == len(set(forms))
    assert all(map(ontology.closure, ontology.PREDICATES))


def test_an_inverse_is_stored_from_the_other_end_and_said_as_it_was_given():
    named = {"subject": "person:Ada", "object": "https://x.io"}
    stored = Structure.of("Owns", named)
    assert stored == (
        "owned_by",
        (("subject", "thing", "https://x.io"), ("object", "person", "Ada")),
    )
    assert ontology.sentence("Owns", named) == "Ada owns https://x.io"
    assert ontology.sentence("partOf", named) == "Ada is part of https://x.io"


def test_wonder_gives_two_to_six_axes_with_what_is_wrong_first():
    sound, draft, stale = (
        Ground("a" * 32, "active", 0.9),
        Ground("b" * 32, "draft", 0.6),
        Ground("c" * 32, "active", 0.9, stale="gone"),
    )
    whole = wondering.axes("x", Case([sound]), {"decision", "hazard", "procedure"}, [], 6)
    assert [one.kind for one in whole] == ["currency", "alternatives"]
    case = Case([sound, draft, stale], missing=["y"], conflicts=[(sound, draft)])
    kinds = [one.kind for one in wondering.axes("x", case, set(), ["f"], 6)]
    assert kinds == ["contradiction", "stale", "unverified", "uncovered", "untested", "rationale"]

import dataclasses
import math
from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from ganscope.app.wording import odds_text, percent_text
from ganscope.engines.examination import Examination, Part
from ganscope.engines.finding import Finding, Search, SpectrumReading
from ganscope.engines.media.claims import Credentials, Provenance
from ganscope.engines.models.card import Measured, Rule, Term
from ganscope.engines.record import REGIMES, ErrorRates, Peak, Quality, Reason, Record, Region
from ganscope.engines.settings import Settings
from ganscope.engines.verdict.calibration import Calibration, log_odds
from ganscope.engines.verdict.decide import decide, decide_items

RATES = ErrorRates("made-up pictures", real=200, false_alarms=1, generated=100, detected=60, cleared=3)
NO_CLAIMS = Provenance()


def rule(engine, regime="intact", **changes):
    terms = {"generated": Term({engine: 2.0}, -1.0)}
    made = Rule(regime=regime, terms=terms, accuse_from=3, clear_below=-2, may_clear=True, bounds=(-4, 5))
    return replace(made, **changes)


def part(compression="none", name="", **logits):
    findings = {engine: Finding("", {engine: logit}) for engine, logit in logits.items()}
    region = Region("picture", (0, 0, 9, 9)) if name else None
    return Part(Examination((300, 300), Quality(compression, "intact"), findings), region, name)


ONE = Calibration([], [rule("spectrum")], [Measured(["spectrum"], "intact", RATES)])


@pytest.mark.parametrize(
    ("logit", "verdict", "ratio", "bounded"),
    [
        (0.5, "inconclusive", 1, False),
        (1.99, "inconclusive", 19.7, False),
        (2, "likely_generated", 20.1, False),
        (9, "likely_generated", 148, True),
        (-0.5, "inconclusive", 0.135, False),
        (-1, "no_artifacts_found", 0.0498, False),
        (-9, "no_artifacts_found", 0.0183, True),
    ],
)
def test_a_record_gives_the_rules_ratio_within_its_bounds_and_its_rates(logit, verdict, ratio, bounded):
    record = decide([part(spectrum=logit)], NO_CLAIMS, ONE)
    assert (record.verdict, record.likelihood_ratio, record.likelihood_bounded) == (verdict, ratio, bounded)
    assert record.score == pytest.approx(1 / (1 + math.exp(1 - 2 * logit)), abs=1e-6)
    assert (record.threshold, record.clear_below, record.error_rates) == (0.952574, 0.119203, RATES)
    assert ("at least" in odds_text(record)) == bounded


@given(st.lists(st.floats(-9, 9), min_size=1, max_size=8))
def test_deciding_changes_nothing_and_a_file_follows_its_worst_part(logits):
    parts = [part(name=f"picture {number}", spectrum=logit) for number, logit in enumerate(logits)]
    before, record = deepcopy(parts), decide(parts, NO_CLAIMS, ONE)
    assert (parts, record) == (before, decide(parts, NO_CLAIMS, ONE))
    assert record.score == max(region.score for region in record.regions)
    assert (record.verdict == "likely_generated") == (2 * max(logits) - 1 >= 3 + math.log(len(logits)))
    assert (record.verdict == "no_artifacts_found") == (2 * max(logits) - 1 < -2)


def test_among_parts_the_threshold_rises_by_the_tail_of_real_pictures():
    record = decide([part(spectrum=0)] * 8, NO_CLAIMS, Calibration([], [rule("spectrum", tail=0.5)]))
    assert log_odds(record.threshold) == pytest.approx(3 + math.log(8) / 2, abs=1e-3)


@given(st.floats(-9, 9))
def test_a_part_that_would_be_accused_alone_is_named_whatever_the_verdict(logit):
    suspect = part(name="face 3", spectrum=logit)
    record = decide([*[part(spectrum=-9)] * 20, suspect], NO_CLAIMS, ONE)
    assert ("in face 3" in record.headline) == (decide([suspect], NO_CLAIMS, ONE).verdict == "likely_generated")
    assert ("among so many" in record.headline) == ("in face 3" in record.headline and record.score < record.threshold)


@given(st.floats(-9, 9), st.sampled_from([None, (1, 2, 30, 40)]))
def test_a_search_that_rules_out_no_edit_keeps_a_file_from_being_cleared_and_never_accuses_it(logit, box):
    other, plain = part(name="picture 1", spectrum=-2), Part(part(spectrum=logit).examination, origin=(100, 200))
    edited = Part(dataclasses.replace(plain.examination, search=Search(True, box)), origin=plain.origin)
    before, after = (decide([other, one], NO_CLAIMS, ONE) for one in (plain, edited))
    cleared = before.verdict == "no_artifacts_found"
    assert (after.verdict, after.score) == ("inconclusive" if cleared else before.verdict, before.score)
    assert ("an area differs" in after.headline) == (cleared and bool(box))
    assert [region.box for region in after.regions if region.kind == "area"] == ([(101, 202, 130, 240)] if box else [])


def test_the_headline_names_the_accused_part_and_the_kind_that_the_evidence_tells():
    terms = {"gan": Term({"spectrum": 1}, 0), "today": Term({"backbone": 1}, 0)}
    calibration = Calibration([rule("", terms=terms)], [rule("spectrum"), rule("backbone")])
    parts = [part(name="face 1", spectrum=0, backbone=0), part(name="face 2", spectrum=8, backbone=0)]
    record = decide(parts, NO_CLAIMS, calibration)
    assert (record.likely_kind, "in face 2" in record.headline, "a GAN" in record.headline) == ("gan", True, True)
    assert decide([part(spectrum=8, backbone=7)], NO_CLAIMS, calibration).likely_kind is None


@pytest.mark.parametrize(
    "arguments",
    [
        ([part("heavy", spectrum=-9)], NO_CLAIMS, ONE),
        ([part(spectrum=-9)], NO_CLAIMS, ONE, [Reason("damage", "not_examined", "Half is missing.")]),
        ([part(spectrum=-9), part()], NO_CLAIMS, ONE),
        ([part(spectrum=-9)], Provenance(suspicions=["Its software is a generator."]), ONE),
        ([part(spectrum=-9)], Provenance(c2pa=Credentials("tampered")), ONE),
        ([part(spectrum=-9)], NO_CLAIMS, Calibration([rule("spectrum", may_clear=False)])),
    ],
)
def test_only_what_was_really_examined_is_cleared(arguments):
    assert decide(*arguments).verdict == "inconclusive"


def test_a_declaration_accuses_leaves_the_score_and_gets_no_odds_of_being_real():
    plain, declared = (decide([part(spectrum=-9)], one, ONE) for one in (NO_CLAIMS, Provenance(declares_ai=True)))
    assert (declared.verdict, declared.score) == ("likely_generated", plain.score)
    assert declared.headline == "The file declares an AI origin."
    assert ("real picture" in odds_text(plain), "real picture" in odds_text(declared)) == (True, False)


@given(st.floats(-9, 9), st.floats(-9, 9), st.booleans())
def test_a_mixture_accuses_only_where_one_of_its_rules_would_and_gives_no_ratio(first, second, beside):
    mixture = Calibration([], [rule("spectrum"), rule("backbone", beside=beside)])
    record = decide([part(spectrum=first, backbone=second)], NO_CLAIMS, mixture)
    accused, one_would = record.verdict == "likely_generated", max(first, second) >= 2
    assert accused == one_would if beside else one_would or not accused
    assert (record.likelihood_ratio, record.error_rates) == (None, None)


@pytest.mark.parametrize(("logit", "unusual", "given"), [(3, True, True), (3, False, False), (-3, True, False)])
def test_a_peak_is_a_reason_only_if_it_is_rare_in_real_pictures_and_the_engine_agrees(logit, unusual, given):
    peaks = (Peak(0.75, 0.5, "quarter", 21.0),)
    finding = Finding("", {"spectrum": logit}, SpectrumReading(128, (), peaks, peaks, peaks if unusual else ()))
    record = decide([Part(Examination((300, 300), Quality("none", "intact"), {"spectrum": finding}))], NO_CLAIMS, ONE)
    assert any("21 dB" in reason for reason in record.reasons) == given


@pytest.mark.parametrize(
    ("logits", "verdict"),
    [
        ([2.2], "likely_generated"),
        ([2.2, 0], "inconclusive"),
        ([3, 0], "likely_generated"),
        ([-3, -3], "no_artifacts_found"),
    ],
)
def test_an_archive_follows_its_worst_item_and_more_items_need_more(logits, verdict):
    items = [
        replace(decide([part(spectrum=one)], NO_CLAIMS, ONE), path=f"a.zip!/{n}.png") for n, one in enumerate(logits)
    ]
    assert decide_items(Record(path="a.zip"), items).verdict == verdict
    unread = Record(path="a.zip!/cut.png", status="error")
    assert decide_items(Record(path="a.zip"), [*items, unread]).verdict != "no_artifacts_found"


@given(st.data(), st.sampled_from(REGIMES), st.floats(0, 5))
def test_with_the_shipped_rules_more_evidence_never_lowers_the_score(data, regime, more):
    settings = Settings.current()
    engines = data.draw(st.sets(st.sampled_from(settings.engines), min_size=1))
    signals = sorted(set().union(*(settings.by_kind[engine].card.calibration[0].signals for engine in engines)))
    logits = {signal: data.draw(st.floats(-30, 30)) for signal in signals}
    weighed = settings.calibration.weigh(logits, (regime, "intact"))
    assert weighed.bounds[0] <= 0 <= weighed.bounds[1]
    assert weighed.clear_below is None or weighed.clear_below < weighed.accuse_from
    for signal, logit in logits.items():
        raised = settings.calibration.weigh(logits | {signal: logit + more}, (regime, "intact"))
        assert raised.log_ratio >= weighed.log_ratio - 1e-9


def test_none_of_a_few_is_never_written_as_a_rate_of_nothing():
    assert (percent_text(0, 181), percent_text(30, 100)) == ("under 2.1%", "30% (22–40%)")

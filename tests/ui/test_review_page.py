"""Decisions and sign-offs on the Review page change only by a person's own act."""

import io
import zipfile

import pytest

from fairgraph_core.review.saving.store import RunStore
from fairgraph_core.run import Run

PROXY = "trait 1"


@pytest.fixture
def reviewing(app, run):
    app.workspace.open_run(Run(run.graph, run.result))
    return app.open("review")


def choose(app, choice):
    app.open("review").session_state["review-open-attribute"] = PROXY
    app.run().radio[0].set_value(choice)
    return app.run()


def decide(app, choice):
    return choose(app, choice).click("Record decision")


def approve(app):
    next(each for each in app.text_input if each.label == "Your name").set_value("Kim")
    return app.click("Approve")


def look_at_the_other_method_and_back(app):
    return app.open("debias").set("method", "transport").set("method", "edits").open("review")


def test_a_look_at_the_other_method_reverses_no_decision(reviewing):
    decide(reviewing, "keep").click("Re-run with my decisions")
    reviewing.open("debias").click("Run Transport repair beside it")
    look_at_the_other_method_and_back(decide(reviewing, "mask"))
    assert [each.run.mask for each in reviewing.study.runs] == [(PROXY,)] * 2
    assert next(each for each in reviewing.button if each.label == "Approve").disabled


def test_a_look_at_the_other_method_leaves_the_sign_off_the_record_and_the_checks(reviewing):
    reviewing.open("debias").click("Run Transport repair beside it").open("review")
    next(each for each in reviewing.selectbox if "Second" in each.label).set_value("skill 1")
    signed = approve(reviewing.run().click("Check this column")).held.run
    assert (signed.status, len(signed.history), len(signed.second_columns)) == ("approved", 1, 1)
    assert look_at_the_other_method_and_back(reviewing).held.run is signed


def test_approving_waits_for_a_choice_that_is_not_recorded(reviewing):
    approve(choose(reviewing, "keep"))
    assert reviewing.held.run.status == "unsigned"
    assert f"'{PROXY}' is not recorded" in reviewing.text.replace("\N{WORD JOINER}", "")
    assert approve(choose(reviewing, "accept")).held.run.status == "approved"


def test_a_stale_tab_signs_nothing_and_says_why(reviewing):
    decide(reviewing.second_tab(), "mask")
    approve(reviewing)
    assert reviewing.held.run.status == "unsigned"
    assert "changed" in reviewing.error[0].value
    assert approve(reviewing).held.run.status == "approved"


def test_must_mask_on_a_masked_attribute_leaves_nothing_out_of_date(reviewing):
    assert approve(decide(reviewing, "mask")).held.run.status == "approved"
    for page in ("review", "debias", "compare"):
        assert "Out of date" not in reviewing.open(page).text


def test_a_deleted_run_stays_deleted(reviewing):
    left_open = decide(reviewing, "mask")
    reviewing.second_tab().click("Delete for good")
    approve(left_open)
    assert RunStore().list_runs() == []
    assert "no result to review" in left_open.finding


def test_a_damaged_file_is_not_shown_under_another_runs_approval(reviewing, run):
    assert approve(reviewing).success
    reviewing.get_by_key("run-file").upload("run.fairgraph", run.to_bytes()[:900])
    assert reviewing.run().finding == "That run could not be opened."
    assert reviewing.error and not reviewing.success
    assert reviewing.click("Back to run").success


def test_after_a_restart_review_offers_the_kept_runs(app, run):
    RunStore().keep(run)
    assert app.open("review").click("Open").held.run.fingerprint == run.fingerprint


def test_an_attribute_that_is_not_flagged_is_not_called_chance(reviewing):
    assert "Not flagged" in reviewing.text
    assert "Within chance" not in reviewing.text


def test_putting_an_attribute_back_follows_the_cut_off(working):
    def put_back():
        return [line for line in working.open("review").text.splitlines() if "put back," in line]

    working.open("review").click("Try each masked attribute")
    first = put_back()
    working.open("compare").set("threshold", 0.8).click("Use these figures in the review")
    assert first and put_back() not in (first, [])


def test_a_masked_attribute_says_how_much_of_the_gap_it_made(working):
    working.open("review").click("Explain the gap")
    why = working.held.run.explanations.before
    assert f"It made {100 * why.table['total'][PROXY]:.1f} points of a gap" in working.text
    for page in ("review", "compare"):
        assert working.open(page).text.count("neither a cause in the world") == 1
    assert sum("Whole gap" in each for each in working.figures) == 1


def test_a_double_click_signs_once(working, run):
    for _ in range(2):
        working.study.sign(working.held, run.fingerprint, "Kim", approve=True)
    assert len(working.held.run.history) == 1
    working.study.sign(working.held, run.fingerprint, "Kim", approve=False)
    assert working.held.run.status == "rejected"


def test_a_rejected_runs_downloads_say_so(working, run, downloads):
    working.study.sign(working.held, run.fingerprint, "Kim", approve=False)
    working.open("debias").open("review")
    graphs = [name for name in downloads if "debiased" in name]
    assert len(graphs) == 4 and all(name.startswith("rejected-") for name in graphs)
    with zipfile.ZipFile(io.BytesIO(downloads["rejected-debiased-csv.zip"]())) as archive:
        assert b"A reviewer rejected this run." in archive.read("README.txt")
    assert "Rejected by Kim" in downloads["report.html"]()

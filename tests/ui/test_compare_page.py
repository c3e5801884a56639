from fairgraph_core.ui.state import tasks
from fairgraph_core.wording.figures import points


def test_the_other_method_a_baseline_and_the_ablation_are_one_click_each(working):
    working.open("compare").click("Transport repair").click("Group means removed")
    variants = working.held.run.comparison.variants
    assert variants == ["Original", "EDITS", "Transport repair", "Group means removed"]
    assert "Both modules" in working.click("Run the ablation").figures[-1]
    assert working.open("debias").set("method", "transport").finding.startswith("Transport")


def test_the_share_to_approve_moves_the_figures_without_training(working, run, monkeypatch):
    monkeypatch.setattr(tasks, "evaluation", None)
    working.open("compare").set("rule", "share").set("share", 0.2)
    before, after = map(points, run.comparison.at(share=0.2).table["delta_sp"])
    assert working.metric[0].value == f"ΔSP {before} → {after}"
    assert working.held.run.comparison.share is None
    working.click("Use these figures in the review")
    assert working.held.run.comparison.share == 0.2


def test_training_again_keeps_the_baselines_and_the_cut_off(working):
    working.open("compare").click("Group means removed").set("threshold", 0.3)
    working.click("Use these figures in the review").set("training_seed", 1).click("Train again")
    comparison = working.held.run.comparison
    assert (comparison.seed, comparison.threshold) == (1, 0.3)
    assert comparison.variants == ["Original", "EDITS", "Group means removed"]


def test_a_setting_that_changes_no_score_is_taken_all_the_same(working):
    working.open("compare").set("TrainingProtocol-patience", 999).click("Train again")
    assert working.held.run.comparison.protocol.patience == 999
    assert "Out of date" not in working.text


def test_models_and_the_ablation_are_there_after_a_look_at_the_other_method(working):
    figures = working.open("compare").click("Run the ablation").figures
    working.open("debias").set("method", "transport")
    assert working.open("compare").figures == figures
    working.open("debias").click("Run Transport repair").set("method", "edits")
    assert working.open("compare").figures[-1] == figures[-1]
    assert "Out of date" not in working.text
    working.set("training_seed", 1).click("Train again")
    assert "Run the ablation again" in [button.label for button in working.button]


def test_models_added_after_a_sign_off_wait_until_the_reviewer_takes_them(working, run):
    working.study.sign(working.held, run.fingerprint, "Kim", approve=True)
    working.open("compare").click("Group means removed")
    assert "Group means removed" in working.held.comparison.variants
    assert working.held.run.status == "approved"
    working.open("review").click("Use them here")
    assert working.held.run.status == "void"
    assert "Group means removed" in working.held.run.comparison.variants


def test_a_method_added_beside_a_run_shows_its_own_figures_once_it_is_picked(working):
    working.open("compare").click("Transport repair").set("shown-run", "2. Transport repair")
    table = working.held.comparison.table.query("serve == 'debiased'").set_index("variant")
    before, edits, transport = map(points, table["delta_sp"])
    assert edits != transport and working.metric[0].value == f"ΔSP {before} → {transport}"
    assert f" {transport}" in working.markdown[0].value.replace("\\", "")


def test_no_button_can_only_fail_and_an_error_goes_with_its_cause(working, monkeypatch):
    working.open("compare").set("backbones", [])
    assert not [each for each in working.button if "Train" in each.label and not each.disabled]
    monkeypatch.setattr(tasks.evaluation, "compare", lambda *_, **__: 1 / 0)
    assert working.set("backbones", ["mlp"]).click("Train again").error
    assert not working.set("backbones", ["gin"]).error

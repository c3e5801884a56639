"""A teacher gives the lesson. The `visit` fixture fails on any request that leaves the machine."""

import re

from playwright.sync_api import expect

from tests.browser.conftest import training_held


def press(visitor, dial, key):
    visitor.main.get_by_role("slider", name=dial).press(key)


def test_a_teacher_gives_the_lesson(visit, start_paced):
    server = start_paced()
    teacher = visit(server, color_scheme="dark")
    teacher.open("learn?hops=0")
    expect(teacher.finding).to_contain_text("Before any hop")
    press(teacher, "Hops", "ArrowRight")
    expect(teacher.finding).to_contain_text("A biased network turns fair attributes")
    expect(teacher.page).to_have_url(f"{server.url}/learn?hops=1")
    label = teacher.main.locator(".annotation-text", has_text="After 1 hop").first
    expect(label).to_have_css("fill", teacher.finding.evaluate("h => getComputedStyle(h).color"))

    teacher.click("Next: Measuring")
    expect(teacher.main.get_by_text("Area between = W₁ = 1.00")).to_be_visible()
    formula = teacher.main.locator(".katex-display")
    expect(formula).to_be_hidden()
    teacher.main.get_by_text("The formula").click()
    expect(formula).to_be_visible()

    teacher.click("Next: Deleting gender")
    expect(teacher.finding).to_contain_text("Deleting the gender column does not")

    teacher.click("Next: Curing")
    with training_held(server):
        teacher.click("Train and find out")
        teacher.click("Cancel")
        expect(teacher.main.get_by_text("was cancelled")).to_be_visible()
    teacher.click("Train and find out")
    expect(teacher.finding).to_contain_text("Each module cures its own kind of bias")
    shared_address = teacher.page.url

    teacher.click("Next: Looking fair")
    expect(teacher.finding).to_contain_text("Closing one gap opens the other")
    press(teacher, "Share given a yes", "End")
    expect(teacher.finding).to_contain_text("says yes to everyone looks fair")
    teacher.click("Start over")
    expect(teacher.page).to_have_url(f"{server.url}/learn?step=5")
    teacher.click("Next: Pulling apart")
    teacher.click("Next: Asking why")
    expect(teacher.finding).to_contain_text("and B's from neighbours")
    expect(teacher.main.get_by_role("link", name="graph of your own")).to_be_visible()
    teacher.main.get_by_text("An exercise").click()
    teacher.click("Set the dials for it")
    expect(teacher.finding).to_contain_text("B has no clear gap")
    answer = teacher.main.get_by_text("It is exactly 0 in both graphs")
    expect(answer).to_have_count(0)
    teacher.main.get_by_text("Show the answer").click()
    expect(answer).to_be_visible()

    paper = teacher.context.new_page()
    paper.set_content(teacher.download("Handout to print").read_text("utf-8"))
    assert len(re.findall(rb"/Type /Page\b", paper.pdf(prefer_css_page_size=True))) == 2

    student = visit(server)
    student.open(shared_address.removeprefix(f"{server.url}/") + "&lean=lots&name=Ada")
    expect(student.main.get_by_role("alert")).to_contain_text("is not a number from 0 to 2")
    expect(student.page).to_have_url(re.compile(r"/learn\?step=4&hops=1$"))
    expect(student.finding).to_have_text("Which module cures which bias?")
    student.click("Train and find out")
    expect(student.finding).to_contain_text("Each module cures its own kind of bias")

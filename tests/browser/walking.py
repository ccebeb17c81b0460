"""A seeded random walk over the controls that a page has. After each move it checks the URL and a reload."""

import random
import time
from urllib.parse import urlparse

from benchmarks import browser as driving

KINDS = ["Selectbox", "MultiSelect", "Slider", "NumberInput", "TextInput", "Radio", "Checkbox", "ButtonGroup"]
# These are not part of a view: a guess, a new name, a file's format, and what is about to be uploaded.
NOT_IN_THE_URL = ("question-", "name-", "Picture", "upload")
ANYTHING = None
# The names in the URL that a control may change together. Any other control changes one name.
TOGETHER = {
    "Run": ANYTHING,
    "Graph": ANYTHING,
    "Model": ANYTHING,
    "Find-an-instructive-node": {"find", "node", "at"},
    "node-search": {"find", "node", "at"},
}
# While the run trains, these follow it, unless the URL has this name.
FOLLOWING = {"Iteration": "at", "node-search": "node"}
POPOVER = '[data-testid="stPopoverButton"]:visible'
READ_CONTROLS = """kinds => Object.fromEntries(kinds.flatMap(kind =>
    [...document.querySelectorAll(`[data-testid="st${kind}"]`)]
    .filter(box => box.checkVisibility()).map(box => {
        const all = selector => [...box.querySelectorAll(selector)];
        const key = box.closest('[data-testid="stElementContainer"]').className.match(/st-key-(\\S+)/)?.[1];
        const value = {
            Slider: () => all('input').map(input => input.getAttribute('aria-valuetext')),
            Radio: () => all('input').map(input => input.checked),
            Checkbox: () => all('input').map(input => input.checked),
            ButtonGroup: () => all('[aria-checked="true"], [aria-pressed="true"]').map(b => b.textContent),
            MultiSelect: () => all('[data-tag]').map(tag => tag.textContent),
        }[kind] ?? (() => all('input').map(input => input.value));
        const name = key?.replace(/-copy-\\d+$/, '') ?? box.textContent;
        return [name, {kind, key, value: value(), enabled: all(':is(input, button):enabled').length > 0}];
    })))"""


def controls(page):
    found = page.evaluate(READ_CONTROLS, KINDS)
    return {name: control for name, control in found.items() if not name.startswith(NOT_IN_THE_URL)}


def eventually(page, condition, seconds=45):
    """Whether `condition` comes true in time."""
    end = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > end:
            return False
        page.wait_for_timeout(100)
    return True


def delay_answers(page, milliseconds):
    """The page hears from the server this much later, so its requests are always a step behind."""
    page.add_init_script(
        """{
        const listen = WebSocket.prototype.addEventListener;
        WebSocket.prototype.addEventListener = function (kind, listener) {
            const late = event => setTimeout(() => listener(event), DELAY);
            listen.call(this, kind, kind === 'message' ? late : listener);
        };
        }""".replace("DELAY", str(milliseconds))
    )


def unfold(page, popover):
    """Opens every expander, and the popover with this number."""
    closed = page.locator('[data-testid="stExpander"] details:not([open]) > summary')
    for summary in closed.filter(has_not_text="Predict, then reveal").element_handles():
        summary.dispatch_event("click")
    if popover is not None:
        page.locator(POPOVER).nth(popover).click()
        page.get_by_test_id("stPopoverBody").wait_for()
    driving.wait_for_work(page)


def move(page, control, rng):
    """Does to a control what a person might. Returns False if it has no other value to take."""
    assert control["key"], f"A {control['kind']} has no key, so it cannot be kept in the URL"
    box = page.locator(f'[class*="st-key-"].st-key-{control["key"]}')
    field = box.locator("input").first
    match control["kind"]:
        case "Selectbox" | "MultiSelect":
            field.click()
            page.get_by_role("listbox").wait_for()
            titles = page.locator('[role="option"]:not([aria-disabled="true"])').all_inner_texts()
            unwanted = (
                *control["value"],
                "No results",
                "Select all",
                "You can only",
                "Cora",
                "Cite",
                "PubMed",
            )
            if others := [title for title in titles if not title.startswith(tuple(filter(None, unwanted)))]:
                page.get_by_role("option", name=rng.choice(others), exact=True).click()
            elif control["kind"] == "MultiSelect" and len(control["value"]) > 1:
                field.press("Backspace")
                others = titles or [""]
            if page.get_by_role("listbox").count():
                field.blur()
            return bool(others)
        case "Slider":
            at_end = field.evaluate("input => +input.value >= +input.max")
            at_start = field.evaluate("input => +input.value <= +input.min")
            field.press("ArrowLeft" if at_end or (not at_start and rng.random() < 0.5) else "ArrowRight")
        case "NumberInput":
            if control["value"] == [""]:
                field.fill("2")
            else:
                field.press("ArrowUp")
            field.blur()
        case "TextInput":
            field.fill(rng.choice([text for text in "234567" if [text] != control["value"]]))
            field.blur()
        case "Checkbox":
            box.locator("label").first.click()
        case _:
            others = box.locator(
                'label:has(input:not(:checked)), [aria-checked="false"], [aria-pressed="false"]'
            )
            if not others.count():
                return False
            others.nth(rng.randrange(others.count())).click()
    return True


def view(page, with_findings=True):
    """What a reload must show again."""
    query = driving.query(page)
    shown = {
        name: control["value"]
        for name, control in controls(page).items()
        if with_findings or name not in FOLLOWING or FOLLOWING[name] in query
    }
    findings = page.locator(".finding").all_inner_texts() if with_findings else []
    return {"query": query, "findings": findings, **shown}


def step(page, mirror, rng, with_findings):
    """Moves one control of `page`, and opens the new address in `mirror`."""
    before = driving.query(page)
    popovers = page.locator(POPOVER).count()
    popover = rng.randrange(popovers) if popovers and rng.random() < 0.3 else None
    unfold(page, popover)
    assert driving.query(page) == before, "The URL changed by itself"
    found = {name: control for name, control in controls(page).items() if control["enabled"]}
    if popover is not None:
        inside = page.get_by_test_id("stPopoverBody")
        found = {name: c for name, c in found.items() if inside.locator(f".st-key-{c['key']}").count()}
    if found and move(page, found[name := rng.choice(sorted(found))], rng):
        print("moved", name, "at", page.url)
        refusal = page.get_by_test_id("stAlertContentError")
        assert eventually(page, lambda: driving.query(page) != before or refusal.count()), (
            f"{name} did nothing"
        )
        driving.wait_for_work(page)
        after = driving.query(page)
        changed = {key for key in before | after if before.get(key) != after.get(key)}
        if name not in TOGETHER:
            assert len(changed) <= 1, f"{name} changed {changed}"
        elif TOGETHER[name] is not ANYTHING:
            assert changed <= TOGETHER[name], f"{name} changed {changed}"

        unfold(page, None)  # the move may have brought new expanders
        mirror.goto(page.evaluate("location.href"))
        driving.wait_for_work(mirror)
        unfold(mirror, popover if page.get_by_test_id("stPopoverBody").count() else None)
        eventually(page, lambda: view(page, with_findings) == view(mirror, with_findings), seconds=20)
        shown, reloaded = view(page, with_findings), view(mirror, with_findings)
        assert shown == reloaded, f"A reload differs after {name}:\n{shown}\n{reloaded}"
        assert driving.query(page) == after, "The URL changed by itself"
        assert not mirror.get_by_test_id("stException").count()
        mirror.goto("about:blank")
    assert not page.get_by_test_id("stException").count()
    if page.get_by_test_id("stPopoverBody").count():
        page.locator("h1").click()
        page.get_by_test_id("stPopoverBody").wait_for(state="detached")


def walk(page, link, seed, steps, with_findings=True):
    """Takes so many `steps` on each page, starting from `link`.
    Findings are compared too, unless the runs shown are training."""
    mirror = page.context.new_page()
    page.goto(link)
    for path in driving.page_paths(page):
        if urlparse(page.url).path != path:
            driving.follow(page, path)
        driving.wait_for_work(page)
        rng = random.Random(f"{seed} {path}")
        for _ in range(steps):
            step(page, mirror, rng, with_findings)
        if steps > 1:  # a long walk may have reached a run that has not been trained
            page.goto(link)
            driving.settle(page)
    mirror.close()

import json

from playwright.sync_api import expect

from tests import toy

MARKUP = '<img src=x onerror="document.title=1"> {{a}}'


def test_the_queue_shows_the_worst_first_with_its_words_and_text_stays_text(review, browser):
    rows = [*toy.TEST[:6], ("the dog sees boats.", "der Hund kauft Boote."), (f"the cat {MARKUP}", MARKUP)]
    content = "\n".join(json.dumps({"source": source, "mt": target}) for source, target in rows)
    page = browser.new_page(viewport={"width": 320, "height": 640})
    page.goto(review("a.jsonl", content, "--budget", "25%").out.with_suffix(".jsonl.html").as_uri())
    scores = [float(text.replace("−", "-")) for text in page.locator(".score").all_inner_texts()]
    assert scores[0] < scores[1]
    assert set(page.locator("li .target").all_inner_texts()) == {MARKUP, "der Hund kauft Boote."}
    expect(page.locator("li mark.lost", has_text="sees")).to_be_visible()
    expect(page.locator("li mark.wrong", has_text="kauft")).to_be_visible()
    assert page.title() == "Review queue: new-a.jsonl"
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_a_paragraph_has_the_score_of_its_worst_sentence_and_its_marks_in_place(review):
    good, bad = ("The boat is red.", "Das Boot ist rot."), ("My cat sleeps.", "Meine Katze schwimmt.")
    rows = [bad, (f"{good[0]}  {bad[0]}", f"{good[1]} {bad[1]}")]
    content = "\n".join(json.dumps({"source": source, "mt": target}) for source, target in rows)
    out = review("a.jsonl", content, "--model", "starter", "--budget", "100%").out
    alone, together = (json.loads(line)["quality"] for line in out.read_text().splitlines())
    assert together == alone
    assert out.with_suffix(".jsonl.html").read_text().count('<mark class="wrong">schwimmt</mark>') == 2

"""Search finds what the page shows, and shows where."""

import random

from browsing import DRAWN, page_of
from made_up import scored
from matchbox.core.files import read_json, read_jsonl
from matchbox.core.task import Item

FIRST, IDS = "#matches tbody a", "#matches td:first-child .label + small"
ONE_ROW = "#answers?task=arxivmath&model=large-high"
SHOWN = ":is(.question, .said, .key, .judge) .rendered"
# Opens an answer under each search, and reports the phrases that did not find it and mark a hit.
SEARCH = f"""async ([address, phrases]) => {{
  const missed = [];
  for (const [n, phrase] of phrases.entries()) {{
    const moved = new Promise((done) => (onhashchange = done));
    location.hash = `${{address}}&${{new URLSearchParams({{ q: phrase, text: n }})}}`;
    await moved;
    await ({DRAWN})();
    const isMarked = reading.querySelector(".hit") && document.querySelector(".excerpt mark");
    if (!reader.open || !isMarked) missed.push(phrase);
  }}
  return missed;
}}"""


def phrases_missed(tab, folder, addresses, each):
    """Take runs of words from what each answer shows, as a reader would copy them."""
    chance, missed = random.Random(26), []
    tab.open(folder)
    for address in addresses:
        tab.go(address)
        blocks = [words for text in tab.texts(SHOWN) if (words := text.split())]
        phrases = []
        for words in chance.choices(blocks, list(map(len, blocks)), k=each):
            start = chance.randrange(len(words))
            phrases.append(" ".join(words[start : start + chance.randint(3, 12)]))
        missed += tab.page.evaluate(SEARCH, [address, phrases])
    return missed


def test_phrases_from_rendered_replies_and_problems_are_found_and_marked(tab, study):
    addresses = [f"{ONE_ROW}&judge=no+clear+verdict&item=sums/2&of=large-high&repeat=1"]
    assert phrases_missed(tab, study, addresses, 60) == []


def test_so_are_phrases_of_real_problems_and_replies(tab, tmp_path, shared):
    problems = list(read_jsonl(shared / "arxivmath/problems.jsonl"))[::9]
    answers = shared / "mathsticks-release/baseline_eval_results_100_subset"
    replies = [
        [record["response_raw"]]
        for model in ("gemini-3.1-pro-preview", "deepseek-v3.2", "llama-4-maverick")
        for record in [r for r in read_json(answers / f"{model}.json") if r["response_raw"]][:4]
    ]
    items = [
        Item(f"p/{n}", problem | {"id": f"p/{n}"}, {"subset": "p"})
        for n, problem in enumerate(problems)
    ]
    page_of(tmp_path, scored("m", items, replies))
    addresses = [f"#answers?item={item.id}&of=m" for item in items]
    assert phrases_missed(tab, tmp_path, addresses, 4) == []


def test_accents_dashes_quotes_and_a_problems_source_match(tab, study):
    tab.open(study, ONE_ROW)
    for words, marked in {
        "Let k be a field": "Let k be a field",
        "poincare’s map": "Poincaré's map",
        "ERDOS-RENYI": "Erdős–Rényi",
        "Erdős--Rényi": "Erdős–Rényi",
        'is "naive"': "is “naïve”",
        "α ≠ β²": "α≠β2",
        r"\alpha \neq": r"\alpha \neq",
    }.items():
        assert tab.search(words).text("#count") == "1 to 25 of 36 answers", words
        assert tab.text(".excerpt mark") == marked
    assert tab.search("α = β").text("#count") == "No answer matches."
    assert tab.search("2601.00007").texts(IDS) == ["2026-03 · sums/7"] * 3
    assert tab.search("2026–03").text(".excerpt") == "In the subset's name: 2026-03"


def test_an_id_gives_its_item_alone_and_can_still_be_searched_as_text(tab, study):
    tab.open(study, "#items?task=arxivmath")
    assert tab.search(" sums/1").texts(IDS) == ["2026-01 · sums/1"]
    assert tab.click("text=Search for it as text").text("#count") == "4 items"
    tab.search("sums/1").choose("slice.subset", "2026-03")
    assert tab.text("#count") == "No item matches."


def test_a_hit_is_brought_into_sight_wherever_it_is(tab, study):
    tab.open(study, width=390)
    for words, place in {
        "Musing on y": ".reasoning",
        r"\binom": ".said pre",
        "Step 399": ".judge",
        "perfect field of size q": ".said .rendered",
    }.items():
        tab.go("#items?task=arxivmath").search(words).click(FIRST)
        box = tab.page.locator(f"{place} .hit").first.bounding_box()
        assert 0 < box["y"] < 900, words


def test_spacing_and_length_do_not_matter_and_words_are_no_pattern(tab, results):
    tab.open(results, "#answers")
    assert tab.search("16 - 3 = 5").text("#count") == "6 answers"  # in three tasks
    assert tab.search("wordTHE  end").text("#count") == "1 answer"  # after 1.5 MB
    assert tab.text(".excerpt mark") == "word the end"
    assert tab.search(".*").text("#count") == "No answer matches."

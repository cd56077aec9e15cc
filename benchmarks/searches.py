"""Simulated search exports. Every title, name and identifier is made up, and the true duplicates are known."""

import random
from itertools import accumulate, product
from pathlib import Path

import pandas as pd

_SYLLABLES = [consonant + vowel for consonant, vowel in product("bdfgklmnprstv", "aeiou")]
_OPENINGS = ["", "", "", "", "Development and validation of a prediction model for "]
_RIS_TAGS = {"TI": "title", "PY": "year", "T2": "journal", "VL": "volume", "IS": "issue", "SP": "pages"}
_RIS_TAGS |= {"DO": "doi", "AB": "abstract"}


def simulate_records(count: int, seed: int = 0) -> pd.DataFrame:
    """Three records in ten repeat a report, which `duplicate_group` names. One report in twenty is an "Editorial"."""
    rng = random.Random(seed)
    words = ["".join(rng.choices(_SYLLABLES, k=rng.randint(2, 4))) for _ in range(20_000)]
    zipf = list(accumulate(1 / rank for rank in range(5, len(words) + 5)))

    def text(length: int) -> str:
        return " ".join(rng.choices(words, cum_weights=zipf, k=length))

    journals = [f"Journal of {' '.join(rng.sample(words, 2)).title()}" for _ in range(500)]
    reports = []
    for number in range(count * 7 // 10):
        editorial, year = number % 20 == 0, rng.randint(1995, 2024)
        # An editor writes every editorial of a journal, and they fill its issues one after another.
        journal, issue = journals[number // 20 // 240 if editorial else rng.randrange(500)], number // 20 % 12 + 1
        year = 2000 + number // 240 % 20 if editorial else year
        names = journal.split()[-1:] if editorial else [text(1).title() for _ in range(rng.randint(2, 8))]
        page = 1 if editorial else rng.randint(2, 2000)
        reports.append(
            {
                "duplicate_group": number,
                "title": "Editorial" if editorial else (rng.choice(_OPENINGS) + text(rng.randint(6, 14))).capitalize(),
                "author": "; ".join(f"{name}, {name[-1].upper()}." for name in names),
                "year": str(year),
                "journal": journal,
                "volume": str(year - 1980),
                "issue": str(issue),
                "pages": f"{page}-{page + (1 if editorial else rng.randint(3, 12))}",
                "doi": f"10.5555/simulated.{number}" if rng.random() < 0.7 else "",
                "abstract": "" if editorial else f"{text(200)} (p ≤ 0.05).",
            }
        )
    for report in rng.choices(reports, k=count - len(reports)):
        habits = {
            "title": report["title"].upper() + ".",
            "doi": "",
            "journal": report["journal"].replace("ournal of", ""),
        }
        habits["author"] = report["author"].replace(",", "").replace(".", "")
        reports.append(report | dict(rng.sample(sorted(habits.items()), 2)))
    rng.shuffle(reports)
    return pd.DataFrame(reports)


def write_search(records: pd.DataFrame, path: Path) -> Path:
    """CSV or RIS, without the true groups."""
    if path.suffix == ".csv":
        records.drop(columns="duplicate_group").to_csv(path, index=False)
        return path
    with path.open("w", encoding="utf-8") as file:
        for record in records.to_dict("records"):
            lines = [("TY", "JOUR"), *(("AU", name) for name in record["author"].split("; "))]
            lines += [(tag, record[name]) for tag, name in _RIS_TAGS.items() if record[name]]
            file.write("".join(f"{tag}  - {text}\n" for tag, text in lines) + "ER  - \n\n")
    return path

"""Writes vaults of any size, from made-up words."""

import itertools
import json
import random
from pathlib import Path

SUBJECTS = 200
WORDS_PER_SUBJECT = 40
COMMON_WORDS = 5000
NOTES_PER_FOLDER = 500
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class Writer:
    """Writes sentences that mix common words with those of one subject."""

    def __init__(self) -> None:
        self.rng = random.Random(1)
        self.common = [self.word() for _ in range(COMMON_WORDS)]
        self.zipf = list(itertools.accumulate(1 / rank for rank in range(1, COMMON_WORDS + 1)))
        self.subjects = [[self.word() for _ in range(WORDS_PER_SUBJECT)] for _ in range(SUBJECTS)]

    def word(self) -> str:
        return "".join(self.rng.choices(SYLLABLES, k=self.rng.randint(2, 4)))

    def sentence(self, subject: int) -> str:
        words = self.rng.choices(self.common, cum_weights=self.zipf, k=8)
        words += self.rng.choices(self.subjects[subject % SUBJECTS], k=4)
        self.rng.shuffle(words)
        return " ".join(words).capitalize() + "."

    def note(self, number: int, notes: int) -> str:
        """A note with properties, a task, two headings and links, most within its subject."""
        subject = number % SUBJECTS
        near = self.rng.choices(range(subject, notes, SUBJECTS), k=2)
        links = " ".join(f"[[Note {other}]]" for other in [*near, self.rng.randrange(notes)])
        paragraphs = [" ".join(self.sentence(subject) for _ in range(3)) for _ in range(2)]
        return (
            f"---\ntags: [subject{subject}]\nrating: {number % 5}\n---\n"
            f"## Start\n{paragraphs[0]} {links}\n\n"
            f"## More\n{paragraphs[1]}\n- [ ] {self.sentence(subject)}\n"
        )


def plain_path(number: int) -> str:
    return f"Folder {number // NOTES_PER_FOLDER}/Note {number}.md"


def plain(vault: Path, notes: int) -> None:
    writer = Writer()
    for number in range(notes):
        save(vault / plain_path(number), writer.note(number, notes))


def exported(vault: Path, notes: int) -> None:
    """Each note has a folder and a picture, all of one name. A fifth of the notes are hidden."""
    writer = Writer()
    for number in range(notes):
        folder = vault / ("Archive" if number % 5 == 4 else "Pages") / f"Page {number}"
        save(folder / f"Note {number}.md", writer.note(number, notes) + "\n![[Untitled.png]]\n")
        save(folder / "Untitled.png", "picture")
    save(vault / ".obsidian/app.json", json.dumps({"userIgnoreFilters": ["Archive/"]}))


def save(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)

"""Divides studies, always by patient."""

from collections import defaultdict
from dataclasses import dataclass

from sklearn.model_selection import StratifiedKFold

from bilat_training.studies import InputError, Study


@dataclass(frozen=True)
class Fold:
    training: list[Study]
    validation: list[Study]


@dataclass(frozen=True)
class Splits:
    folds: list[Fold]
    test: list[Study]  # as split.csv names them
    held_out: list[Study]  # one whole centre
    dropped: list[Study]  # further studies of the test patients


def split(studies: list[Study], folds: int, seed: int, hold_out: str | None = None) -> Splits:
    """Set the test cases and a centre apart, and stratify the rest by each patient's worst label."""
    centres = sorted({study.centre for study in studies})
    if hold_out is not None and hold_out not in centres:
        raise InputError(f"there is no centre {hold_out}; choose from {', '.join(centres)}")
    held_out = [s for s in studies if s.centre == hold_out]
    test = [s for s in studies if s.centre != hold_out and s.split == "test"]
    rest = [s for s in studies if s.centre != hold_out and s.split != "test"]
    tested = {s.person for s in test}

    worst: dict[str, int] = defaultdict(int)
    for study in rest:
        if study.person not in tested:
            worst[study.person] = max((worst[study.person], *study.labels))
    people = sorted(worst)
    try:
        parts = list(StratifiedKFold(folds, shuffle=True, random_state=seed).split(people, [worst[p] for p in people]))
    except ValueError as error:
        raise InputError(f"{len(people)} patients cannot make {folds} folds; add studies or lower --folds") from error

    def of(indices: list[int]) -> list[Study]:
        chosen = {people[i] for i in indices}
        return [s for s in rest if s.person in chosen]

    return Splits([Fold(of(a), of(b)) for a, b in parts], test, held_out, [s for s in rest if s.person in tested])

"""Tell the people in an OpenFace file apart by where their faces are.

OpenFace's face_id is a slot of its tracker, which another face takes when one is lost.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

SEAT_MM = np.array([200, 200, 300], np.float32)
SEAT_EYE_DISTANCES = 2.5
"""A face that turns up further than either of these from a person is someone else's."""
MAX_PEOPLE = 50


@dataclass(eq=False)
class _Person:
    slot: int
    last_frame: int
    last_place: NDArray[np.floating]
    usual_place: NDArray[np.floating]
    longest_stay: int = 0


def to_places(
    head_mm: NDArray[np.float32], eye_centres: NDArray[np.complexfloating] | None
) -> NDArray[np.floating]:
    """Return each row's place, in units such that places over 1 apart are different seats."""
    places = [head_mm / SEAT_MM]
    if eye_centres is not None and np.isfinite(eye_centres).all(axis=1).any():
        size = np.nanmedian(np.abs(eye_centres[:, 1] - eye_centres[:, 0])) or 1
        middle = eye_centres.mean(axis=1) / (SEAT_EYE_DISTANCES * size)
        places += [middle.real, middle.imag]
    return np.nan_to_num(np.column_stack(places), posinf=0, neginf=0)


def identify_people(
    frames: NDArray[np.int64], slots: NDArray[np.int64], places: NDArray[np.floating]
) -> NDArray[np.intp]:
    """Return the person in each tracked row, numbered from 0 as they appear."""
    order = np.lexsort((frames, slots))
    jumps = np.abs(np.diff(places[order], axis=0)).max(axis=1, initial=0) > 0.5
    breaks = jumps | (np.diff(frames[order]) > 1) | (np.diff(slots[order]) != 0)
    tracks = np.split(order, np.flatnonzero(breaks) + 1) if len(order) else []
    people: list[_Person] = []
    identities = np.zeros(len(frames), np.intp)
    for rows in sorted(tracks, key=lambda rows: rows[0]):
        slot, place = int(slots[rows[0]]), places[rows[0]]
        candidates = [
            (_distance(person, place), person.slot != slot, number)
            for number, person in enumerate(people)
            if person.last_frame < frames[rows[0]]
        ]
        distance, _, number = min(candidates, default=(np.inf, True, 0))
        # With no position in the file, the slot is all there is to go by.
        if not places[rows].any():
            number = next((n for n, each in enumerate(people) if each.slot == slot), len(people))
        elif distance > 1:
            number = min(len(people), MAX_PEOPLE)
        if number == len(people):
            people.append(_Person(slot, 0, place, place))
        person, identities[rows] = people[number], number
        person.slot, person.last_frame, person.last_place = (
            slot,
            int(frames[rows[-1]]),
            places[rows[-1]],
        )
        if len(rows) > person.longest_stay:
            person.usual_place, person.longest_stay = np.median(places[rows], axis=0), len(rows)
    return identities


def _distance(person: _Person, place: NDArray[np.floating]) -> float:
    return min(np.abs(place - each).max() for each in (person.last_place, person.usual_place))

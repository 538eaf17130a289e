"""Random edits, ratings, notes, undo, presets, re-runs and reopening, against a plain model."""

import random
from dataclasses import replace
from itertools import groupby, pairwise, product

import numpy as np
import pytest
from support.reviews import rerun, review_of

from lidwatch.core.events.definitions import MICROSLEEP_PRESETS, PERCLOS_PRESETS, Definitions
from lidwatch.core.review.review import Review
from lidwatch.core.video.times import FrameTimes

OPEN, PARTIAL, CLOSED, UNKNOWN = range(4)
DOWN, PINNED, SLACK = (PARTIAL, CLOSED), ("confirmed", "reshaped"), 0.0015
FRAMES = 240


class Reference:
    """Undo is a list of whole copies: each frame's label, rejected blinks, ratings, notes."""

    def __init__(self, times, model):
        self.times, self.model = times, model
        self.versions, self.now = [({}, {}, {}, [])], 0
        self.definitions = Definitions(perclos_window_s=10)

    def begin_edit(self):
        copies = tuple(part.copy() for part in self.versions[self.now])
        self.now += 1
        self.versions[self.now :] = [copies]
        return copies[:2]

    def set_definitions(self, definitions):
        self.definitions = definitions

    def rate(self, scale, first, last, value):
        self.begin_edit()
        self.versions[self.now][2][scale, last] = first, value

    def rated(self, scale, frame):
        """The first rating given on or after the frame, if it reaches back that far."""
        given = [self.versions[self.now][2].get((scale, f)) for f in range(frame, FRAMES)]
        standing = [rating for rating in given if rating and rating[1] is not None]
        return [value for first, value in standing[:1] if first <= frame]

    def add_note(self, first, last, text):
        self.begin_edit()
        self.versions[self.now][3].append((first, last, text))

    def edit_note(self, note, text):
        self.begin_edit()
        notes = self.versions[self.now][3]
        notes.remove(note[:3])
        if text:
            notes.append((note.first, note.last, text))

    def seconds(self, frames):
        return sum(self.times.durations[frame] for frame in frames)

    def joined(self, frame):
        """Whether the next frame follows with no hole."""
        return 0 <= frame < FRAMES - 1 and not self.times.hole_after[frame]

    def groups(self, frames, parted=lambda frame: False):
        groups = []
        for frame in sorted(frames):
            follows = groups and groups[-1][-1] == frame - 1 and self.joined(frame - 1)
            if not follows or parted(frame - 1):
                groups.append([])
            groups[-1].append(frame)
        return groups

    def shown(self):
        labels = self.versions[self.now][0]
        shown = [labels.get(frame, (self.model[frame], "model")) for frame in range(FRAMES)]
        for run in self.groups(
            f for f in range(FRAMES) if f not in labels and self.model[f] in DOWN
        ):
            sides = [(run[0] - 1, run[0] - 1), (run[-1] + 1, run[-1])]
            beside = [labels[f] for f, joint in sides if f in labels and self.joined(joint)]
            verdicts = [label for label in beside if label[1] != "set"]
            if verdicts and (len(run) <= 2 or self.seconds(run) <= 0.1 + SLACK):
                state = UNKNOWN if verdicts[0] == (UNKNOWN, "cleared") else OPEN
                shown[run[0] : run[-1] + 1] = [(state, "cleared")] * len(run)
        return [state for state, _ in shown], [mark for _, mark in shown]

    def blinks(self):
        states, marks = self.shown()

        def parted(frame):
            pair = set(marks[frame : frame + 2])
            return not self.joined(frame) or ("model" in pair and bool(pair & set(PINNED)))

        inside = {frame for frame in range(FRAMES) if states[frame] in DOWN}
        for a, b in pairwise(f for f in range(FRAMES) if states[f] == CLOSED):
            gap = [frame for frame in range(a, b) if states[frame] not in DOWN]
            if (
                not any(map(parted, range(a, b)))
                and not any(marks[frame] in ("set", "cleared") for frame in gap)
                and self.seconds(f for f in gap if states[f] == OPEN) <= 0.07 + SLACK
                and self.seconds(f for f in gap if states[f] == UNKNOWN) <= 0.3 + SLACK
            ):
                inside.update(gap)
        for run in self.groups(inside, parted):
            closed_s = self.seconds(frame for frame in run if states[frame] == CLOSED)
            own = {marks[frame] for frame in run}
            if not closed_s and own == {"model"} and self.seconds(run) < 0.1 - SLACK:
                continue
            sides = [(run[0] - 1, run[0] - 1), (run[-1] + 1, run[-1])]
            trimmed = any(
                self.joined(joint) and marks[f] == "set" and self.model[f] in DOWN
                for f, joint in sides
            )
            status = "edited" if trimmed or own != {"model"} else "unreviewed"
            yield run[0], run[-1], closed_s, "confirmed" if own == {"confirmed"} else status

    def events(self):
        found = list(self.blinks())
        for (first, last), former in self.versions[self.now][1].items():
            closed = [first + n for n, state in enumerate(former) if state == CLOSED]
            found.append((first, last, self.seconds(closed), "rejected"))
        for first, last, closed_s, status in found:
            duration_s = self.seconds(range(first, last + 1))
            kind = "long_blink" if duration_s > 0.3 + SLACK else "blink"
            measured_s = self.definitions.microsleep_rule == "closed" and closed_s
            if (measured_s or duration_s) > self.definitions.microsleep_ms / 1000 + SLACK:
                kind = "microsleep"
            yield first, last, kind if closed_s else f"half_{kind}", round(closed_s, 6), status

    def perclos(self, states, frame, window_s):
        start_s = max(self.times.ends[frame] - window_s, 0)
        spent, states = [0.0] * 4, list(states)
        if not self.definitions.perclos_counts_blinks:
            for first, last, *_ in self.blinks():
                if self.seconds(range(first, last + 1)) <= 0.3 + SLACK:
                    blink = slice(first, last + 1)
                    states[blink] = [OPEN if state == CLOSED else state for state in states[blink]]
        for f in range(frame + 1):
            spent[states[f]] += max(self.times.ends[f] - max(self.times.starts[f], start_s), 0)
        needed_s = max(3, (self.times.ends[frame] - start_s) / 4)
        return 100 * spent[CLOSED] / sum(spent[:3]) if sum(spent[:3]) > needed_s - SLACK else np.nan

    def overrule(self, states, first, last):
        rejected = self.versions[self.now][1]
        for a, b in list(rejected):
            down = all(first <= f <= last or states[f] in DOWN for f in range(a, b + 1))
            if down and a <= last and b >= first:
                del rejected[a, b]

    def set_eye_state(self, first, last, state):
        states, blinks = self.shown()[0], list(self.blinks())
        labels, _ = self.begin_edit()
        for a, b, _, status in blinks:
            if status == "confirmed" and a <= last and b >= first:
                labels.update({f: (states[f], "reshaped") for f in range(a, b + 1)})
        labels.update(dict.fromkeys(range(first, last + 1), (state, "set")))
        if state in DOWN:
            self.overrule(states, first, last)

    def confirm(self, event):
        first, last = span = event.start_frame, event.end_frame
        states = self.shown()[0][first : last + 1]
        labels, rejected = self.begin_edit()
        former = rejected.pop(span, states)
        states = former if event.status == "rejected" else states
        labels.update({first + n: (state, "confirmed") for n, state in enumerate(states)})

    def reject(self, event, reason):
        first, last = span = event.start_frame, event.end_frame
        states, marks = self.shown()
        labels, rejected = self.begin_edit()
        again = event.status == "rejected"
        for frame in range(first, last + 1):
            if not again or (frame in labels and marks[frame] == "cleared"):
                labels[frame] = UNKNOWN if reason == "not visible" else OPEN, "cleared"
        if not again:
            rejected[span] = states[first : last + 1]

    def resize(self, event, first, last):
        states, old = self.shown()[0], range(event.start_frame, event.end_frame + 1)
        labels, rejected = self.begin_edit()
        rejected.pop((old[0], old[-1]), None)
        old = () if event.status == "rejected" else old
        labels.update(dict.fromkeys(old, (OPEN, "cleared")))
        closed = [f for f in old if first <= f <= last and states[f] == CLOSED]
        for frame in range(first, last + 1):
            kept = states[frame] in DOWN or (closed and closed[0] < frame < closed[-1])
            lids = CLOSED if event.closed_ms else PARTIAL
            labels[frame] = states[frame] if kept else lids, "reshaped"
        if closed and first < old[0]:
            for frame in range(first, closed[0]):
                falling = frame - first < closed[0] - old[0]
                labels[frame] = PARTIAL if falling else CLOSED, "reshaped"
        if closed and last > old[-1]:
            for frame in range(closed[-1] + 1, last + 1):
                rising = last - frame < old[-1] - closed[-1]
                labels[frame] = PARTIAL if rising else CLOSED, "reshaped"
        self.overrule(states, first, last)


def random_states(rng, like=None):
    """With `like`, the same runs a frame or two longer or shorter, as a re-run gives."""
    runs = [(state, len(list(run)) + rng.randint(-1, 1)) for state, run in groupby(like or [])]
    while sum(length for _, length in runs) < FRAMES:
        state = rng.choice([OPEN, OPEN, OPEN, PARTIAL, PARTIAL, CLOSED, CLOSED, CLOSED, UNKNOWN])
        runs.append((state, rng.choice([1, 1, 2, 3, 5, 9, 16])))
    return [state for state, length in runs for _ in range(length)][:FRAMES]


@pytest.mark.parametrize("seed", range(8))
def test_agrees_with_the_reference(tmp_path, seed):
    rng = random.Random(seed)
    intervals = [[1 / 30], [1 / 12], [1 / 60], [0.02, 0.033, 0.07] * 30 + [2.0]][seed % 4]
    times = FrameTimes(np.cumsum([0.0, *rng.choices(intervals, k=FRAMES - 1)]))
    reference = Reference(times, random_states(rng))
    review = review_of(tmp_path, reference.model, times)
    review.set_definitions(reference.definitions)
    actions = ["label", "confirm", "reject", "resize", "undo"] * 2 + ["redo", "rerun", "reopen"]
    actions += ["rate", "rate", "add_note", "edit_note", "preset", "undo"]
    presets = [*MICROSLEEP_PRESETS.values(), *PERCLOS_PRESETS.values(), {"microsleep_ms": 350}]

    for _ in range(80):
        action, event = rng.choice(actions), rng.choice(list(review.state.events))
        first = min(max(event.start_frame + rng.randint(-5, 5), 0), FRAMES - 1)
        last = min(max(event.end_frame + rng.randint(-5, 5), first), FRAMES - 1)
        note = rng.choice(review.state.notes or [None])
        for side in review, reference:
            draw = random.Random(first + last)
            if action == "label":
                side.set_eye_state(first, last, draw.randrange(4))
            elif action == "resize":
                side.resize(event, first, last)
            elif action == "rate":
                end = min(last // 40 * 40 + 39, FRAMES - 1)
                value = draw.choice([1, 2, 3, 4, None])
                side.rate(draw.choice(["ORS", "KSS"]), draw.randint(0, end), end, value)
            elif action == "add_note":
                side.add_note(first, last, draw.choice(["=1+1", "<b>", "två\nrader"]))
            elif action == "edit_note" and note:
                side.edit_note(note, draw.choice(["", "glare"]))
            elif action == "preset":
                current = review.state.definitions if side is review else side.definitions
                side.set_definitions(replace(current, **draw.choice(presets)))
            elif action in ("confirm", "reject"):
                reason = [draw.choice(["", "not visible"])] if action == "reject" else []
                getattr(side, action)([event] if side is review else event, *reason)
        if action in ("undo", "redo"):
            wanted = reference.now + (1 if action == "redo" else -1)
            possible = 0 <= wanted < len(reference.versions)
            assert (getattr(review, action)() is not None) == possible
            reference.now = wanted if possible else reference.now
        elif action == "rerun":
            reference.model = random_states(rng, rng.choice([reference.model, None]))
            rerun(review, reference.model)
        elif action == "reopen":
            review.close()
            review = rerun(Review.open(review.folder), reference.model)

        states, marks = reference.shown()
        assert review.state.states.tolist() == states
        assert review.state.corrected.tolist() == [mark != "model" for mark in marks]
        assert sorted(reference.events()) == sorted(
            (e.start_frame, e.end_frame, e.kind, round(e.closed_ms / 1000, 6), e.status)
            for e in review.state.events
        )
        assert review.state.definitions == reference.definitions
        notes = reference.versions[reference.now][3]
        assert sorted(note[:3] for note in review.state.notes) == sorted(notes)
        for scale, frame in product(["ORS", "KSS"], range(last % 7, FRAMES, 7)):
            over = [
                r for r in review.state.ratings if r.scale == scale and r.first <= frame <= r.last
            ]
            assert [rating.value for rating in over] == reference.rated(scale, frame)
        assert len(review.history_steps) == review.state.revision
        expected = reference.perclos(states, last, 10)
        assert review.state.perclos([last])[0] == pytest.approx(expected, nan_ok=True)
    review.close()

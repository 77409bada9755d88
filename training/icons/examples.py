"""Batches of icons as screens show them, each with its drawing and some phrases that fit it."""

import json

import numpy as np
import torch

from screenlore.vision.sentences import embed
from training.icons.names import OTHER, TEXT
from training.icons.samples import clutter, ink_of, lettering, on_screen, with_badge
from training.icons.sets import COLOURED, HELD_OUT, command_labels

SEED, BATCH, PHRASES_EACH = 0, 128, 4
_NO_PHRASE = ""  # what fits text and clutter
_MIRRORED = (
    "undo redo, refresh anticlockwise, align-left align-right, objects-left objects-right, "
    "arrow-left arrow-right, chevrons-left chevrons-right, skip-next skip-previous, fast-forward rewind"
)
_EITHER_WAY = (
    "floppy file file-text file-plus file-search folder-plus printer paperclip scissors copy clipboard sync "
    "pencil eraser broom magnifier zoom-in zoom-out link unlink brush roller bucket eyedropper palette wand "
    "pen-nib ruler hand tag pin eye-off unlock wrench key chat phone image people person-plus bar-chart "
    "pie-chart puzzle hammer moon sliders globe camera sort swap fullscreen fullscreen-exit highlighter"
)
_COMMON = (
    "floppy file file-plus folder folder-open printer trash scissors copy clipboard undo redo refresh pencil "
    "magnifier zoom-in zoom-out bold italic underline align-left align-center align-right arrow-left "
    "arrow-right home gear cross plus log-out play"
)
# A drawing, and a thing and a badge that make it too.
_BADGED = (
    "file-plus file plus, file-plus file plus, file-plus file-text plus, file-plus file sparkles, "
    "folder-plus folder plus, file-search file magnifier, file-search file-text magnifier, "
    "floppy-pencil floppy pencil, find-replace magnifier pencil, find-replace magnifier sync, "
    "anticlockwise file anticlockwise, refresh file refresh, folder-open folder-open file, "
    "folder-open folder file-text, download hard-drive arrow-down, download inbox arrow-down, "
    "printer printer file, clipboard clipboard file-text, pencil file-text pencil, person-plus person plus"
)


class Examples:
    def __init__(self, folder):
        rng = np.random.default_rng(SEED)
        stored = np.load(folder / "icons.npz")
        self.classes = stored["classes"].tolist()
        place = self.classes.index
        extra = [*lettering(rng, 6000), *((OTHER, clutter(rng)) for _ in range(1000))]
        extra_labels = np.array([place(drawing) for drawing, _ in extra])
        self.images = [*stored["images"], *(image for _, image in extra)]
        self.labels = np.concatenate([stored["labels"], extra_labels])
        self.allowed = np.concatenate(
            [stored["allowed"], np.eye(len(self.classes), dtype=bool)[extra_labels]]
        )
        self.families = np.concatenate([stored["families"], ["drawn"] * len(extra)])
        self.mirrors = {place(name): place(name) for name in _EITHER_WAY.split()}
        for one, other in (map(place, pair.split()) for pair in _MIRRORED.split(", ")):
            self.mirrors |= {one: other, other: one}
        self.badged = [[*map(place, triple.split())] for triple in _BADGED.split(", ")]
        self._load_phrases(folder)
        self.chances = self._chances(embed(sorted(set().union(*command_labels(folder).values()))))
        self._running_total = self.chances.cumsum()
        self._members = [np.flatnonzero(self.labels == label) for label in range(len(self.classes))]

    def _load_phrases(self, folder):
        fitting = json.loads((folder / "phrases.json").read_text())
        phrases = sorted({_NO_PHRASE}.union(*fitting))
        index = {phrase: place for place, phrase in enumerate(phrases)}
        if not (stored := folder / "embeddings.npy").exists():
            np.save(stored, embed(phrases))
        self.embeddings = np.load(stored)
        self.phrases = [(np.array([index[p] for p in some]), np.cumsum([*some.values()])) for some in fitting]
        # A styled letter takes the phrases of the first icon of its drawing.
        first = np.unique(self.labels, return_index=True)[1]
        for label in self.labels[len(fitting) :]:
            is_icon = self.classes[label] not in (OTHER, TEXT)
            self.phrases.append(self.phrases[first[label]] if is_icon else (np.array([0]), np.ones(1)))

    def _chances(self, commands):
        """Ten variants of a drawing in one set count for two, and the few coloured sets count for more.

        An icon that is no listed drawing counts by how like a command of real software its name is.
        """
        other, text = self.classes.index(OTHER), self.classes.index(TEXT)
        _, groups, sizes = np.unique(
            np.char.add(self.families, self.labels.astype(str)), return_inverse=True, return_counts=True
        )
        likeness = (self.embeddings @ commands.T).max(axis=1)[[some[0] for some, _ in self.phrases]]
        is_listed, is_drawn = self.labels < other, self.families == "drawn"
        chances = np.where(is_listed, sizes[groups] ** -0.7, np.maximum(likeness, 0.3) ** 3)
        chances *= np.where(np.isin(self.families, COLOURED), np.where(is_listed, 3, 1.3), 1)
        chances[np.isin(self.families, HELD_OUT)] = 0
        chances[is_listed] /= np.sqrt(np.bincount(self.labels, chances)[self.labels[is_listed]])
        chances[np.isin(self.labels, [self.classes.index(name) for name in _COMMON.split()])] *= 2
        is_other = self.labels == other
        shares = ((is_listed, 0.44), (is_other & ~is_drawn, 0.52), (is_other & is_drawn, 0.015))
        for group, share in (*shares, (self.labels == text, 0.025)):
            chances[group] *= share / chances[group].sum()
        return chances

    def batch(self, rng):
        """Tiles, the drawings that each may be, and the embeddings of a few phrases for each."""
        chosen = _draw(self._running_total, rng.random(BATCH))
        tiles = []
        for row, index in enumerate(chosen):
            if rng.random() < 0.025:
                label, thing, badge = self.badged[rng.integers(len(self.badged))]
                inks = (ink_of(self.images[self._any(part, rng)], rng) for part in (thing, badge))
                tiles.append(on_screen(with_badge(*inks, rng), rng))
                chosen[row] = self._any(label, rng)
                continue
            tile = on_screen(
                ink_of(self.images[index], rng, may_restyle=self.families[index] != "drawn"), rng
            )
            if self.labels[index] in self.mirrors and rng.random() < 0.3:
                tile, chosen[row] = tile[:, ::-1], self._any(self.mirrors[self.labels[index]], rng)
            tiles.append(tile)
        fitting = [self.phrases[index] for index in chosen]
        picked = np.concatenate([some[_draw(total, rng.random(PHRASES_EACH))] for some, total in fitting])
        return (
            as_tensor(tiles),
            torch.from_numpy(self.allowed[chosen]),
            torch.from_numpy(self.embeddings[picked]),
        )

    def _any(self, label, rng):
        members = self._members[label]
        return members[_draw(self.chances[members].cumsum(), rng.random())]

    def held_out(self):
        rng = np.random.default_rng(SEED)
        chosen = np.flatnonzero(np.isin(self.families, HELD_OUT)).repeat(2)
        tiles = [on_screen(ink_of(self.images[index], rng, may_restyle=False), rng) for index in chosen]
        return as_tensor(tiles), chosen


def _draw(running_total, rolls):
    return np.searchsorted(running_total, rolls * running_total[-1], side="right")


def as_tensor(tiles):
    return (torch.from_numpy(np.stack(tiles))[:, None] / 255).contiguous(memory_format=torch.channels_last)

"""Train the gate's classifier of short messages on the translations that web software ships.

python -m bench.gate_messages FOLDER DATA_DIR [--hold-out PROGRAM ...]

It needs Debian 12, and downloads about 300 MB of packages into FOLDER. Each English string is labelled by
patterns, and its translations take that label. The weights hold no text. With --hold-out, it scores
the named programs' sentences and leaves the shipped weights alone.
"""

import argparse
from pathlib import Path

import numpy as np

from bench.gate_messages import examples
from bench.gate_messages.catalogues import DEBIAN, PYPI, read_pairs, unpack_catalogues
from bench.gate_messages.fit import fit
from webstack.read.gate import messages, thresholds
from webstack.read.gate.messages import MessageKind

_WRITTEN_REPEATS = 30
_ENGLISH_REPEATS = 6


def report(model: messages.MessageModel, unseen: list[examples.Example]) -> None:
    odds = model.classify([text for text, _ in unseen])
    for kind in MessageKind:
        certainties = [
            1 - one[MessageKind.OTHER] - one[MessageKind.ADVICE]
            for one, (_, label) in zip(odds, unseen, strict=True)
            if label is kind
        ]
        walls = sum(certainty >= thresholds.LIKELY_MESSAGE for certainty in certainties)
        print(f"{kind}: {walls} of {len(certainties)} taken for a wall's")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("data", type=Path, help="the folder that holds extraction/ and articles/")
    parser.add_argument("--hold-out", nargs="+", choices=DEBIAN + PYPI, default=[], metavar="PROGRAM")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    unpack_catalogues(folder)
    programs = {name: list(examples.translated_examples(read_pairs(folder / name))) for name in DEBIAN + PYPI}
    held_out = [example for name in arguments.hold_out for example in programs.pop(name)]
    training = [example for found in programs.values() for example in found]
    training += examples.prose_examples(examples.handbook_texts(folder / "debian-handbook"), 20_000)
    training += examples.prose_examples(examples.long_articles(arguments.data), 30_000)
    training = list(dict.fromkeys(training))
    training += list(examples.english_walls(training)) * _ENGLISH_REPEATS
    training += list(examples.written_examples()) * _WRITTEN_REPEATS
    model = fit(training)
    print(f"{len(training):,} sentences")
    if held_out:
        report(model, sorted(set(held_out) - set(training)))
    else:
        path = Path(messages.__file__).with_name(messages.WEIGHTS_FILE)
        np.savez_compressed(path, weights=model.weights, step=model.step, bias=model.bias)


if __name__ == "__main__":
    main()

"""The columns that come from earlier verdicts on each block: its terms', the first round's, Trafilatura's."""

import numpy as np

from webstack_tier1.html.columns import Columns, neighbours, over
from webstack_tier1.html.shape import HOLDERS, SPANS, Floats, Shape, running

_SURE = 0.7
_FAR = 10_000


def describe_terms(
    shape: Shape, own_names: Floats, names: Floats, ancestry: Floats, wording: Floats, section: Floats
) -> Columns:
    """From the summed weights of each block's `Terms`."""
    emphasis = shape.words**2 / (shape.words @ shape.words)
    return {
        "own_names": own_names,
        "names": names,
        "ancestry": ancestry,
        "wording": wording,
        "section_wording": section,
        "all_terms": names + ancestry + wording,
        "names_above_page": names - names @ emphasis,
        "ancestry_above_page": ancestry - ancestry @ emphasis,
        "heading_wording": wording[shape.heading],
        "wording_opening_grandparent": wording[shape.starts[SPANS.index("grandparent")]],
        "wording_before_card_list": wording[np.maximum(shape.starts[SPANS.index("card_list")] - 1, 0)],
        "kind_wording": shape.mean_of_kind(wording),
        **neighbours("wording", wording, shape, (-1, 1)),
        **over("wording", shape.means(wording), (*HOLDERS[:4], "section", "4_before", "4_after")),
        **over("names", shape.means(names), HOLDERS[:2]),
    }


def describe_context(shape: Shape, chances: Floats) -> Columns:
    """From the first round's verdicts, so that the second can make neighbours agree."""
    expected = chances * shape.words
    whole = max(expected.sum(), 1)
    before = running(expected) / whole
    place, sure = shape.place, chances > _SURE
    last_sure = np.maximum.accumulate(np.where(sure, place, -_FAR))
    next_sure = np.minimum.accumulate(np.where(sure, place, len(place) + _FAR)[::-1])[::-1]
    certainty = expected @ chances / whole
    # The one box, and the one run of blocks, that would best stand for the content.
    fits = 2 * shape.box_totals(expected) / (whole + shape.box_totals(shape.words))
    best = int(fits.argmax())
    gains = running(expected - shape.words / 2)
    run_end = int((gains - np.minimum.accumulate(gains)).argmax())
    run_start = int(gains[: run_end + 1].argmin())
    common = shape.first_ancestor(shape.box_totals(expected) > whole / 2)[shape.box]
    return {
        "chance": chances,
        **neighbours("chance", chances, shape, (-2, -1, 1, 2)),
        "heading_chance": chances[shape.heading],
        "kind_chance": shape.mean_of_kind(chances),
        "kind_share_of_content": np.bincount(shape.kind, expected)[shape.kind] / whole,
        **over("chance", shape.means(chances)),
        **over("share_of_content", shape.totals(expected) / whole, (*HOLDERS, "card_list")),
        "share_of_content_before": before[:-1],
        "share_of_content_after": 1 - before[1:],
        "blocks_since_sure": place - last_sure,
        "blocks_until_sure": next_sure - place,
        "in_best_box": shape.inside(best),
        "best_box_fit": fits[best],
        "blocks_past_run_start": place - run_start,
        "blocks_past_run_end": place - run_end,
        "levels_below_content": shape.box_depth[shape.box] - shape.box_depth[common],
        "levels_above_content": shape.box_depth[common].max() - shape.box_depth[common],
        "page_content_words": whole,
        "page_certainty": certainty,
        "chance_above_page": chances - certainty,
    }


def describe_votes(shape: Shape, chances: Floats, votes: Floats) -> Columns:
    """From which blocks Trafilatura kept, and how far it agrees with the first round."""
    expected, voted = max(chances @ shape.words, 1), max(votes @ shape.words, 1)
    shared = (chances * votes) @ shape.words
    return {
        "vote": votes,
        "kind_vote": shape.mean_of_kind(votes),
        **over("vote", shape.means(votes), (*HOLDERS[:2], "section", "4_before", "4_after")),
        "page_vote_precision": shared / voted,
        "page_vote_recall": shared / expected,
    }

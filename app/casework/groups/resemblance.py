"""Ranking pictures by how much they resemble one."""

import numpy as np

from ganscope.app.casework.groups.candidates import CROPS, Pairs, outlines, with_mirror_images
from ganscope.app.casework.groups.link import compare_pairs
from ganscope.app.casework.groups.stack import Stack

# Lets colour settle the order among pictures of a like layout: 20 levels of Cb and Cr cost 0.2 of similarity.
_COST_OF_COLOUR = 0.01
_LEAST_COMPARED = 200


def most_like(stack: Stack, place: int, count: int) -> list[int]:
    """The places of the picture's copies, then of the nearest other pictures."""
    one, others = stack[place : place + 1], np.arange(len(stack))
    as_whole = np.concatenate([outlines(one, window) for window in CROPS]) @ with_mirror_images(outlines(stack)).T
    as_part = np.stack([with_mirror_images(outlines(one)) @ outlines(stack, window).T for window in CROPS])
    # Its axes: whether the picture is the whole or the part, the crop, whether the part is mirrored, the other picture.
    table = np.stack([as_whole.reshape(as_part.shape), as_part])
    is_part, crop, mirrored = np.unravel_index(table.reshape(-1, len(stack)).argmax(axis=0), table.shape[:3])
    similarity = table[is_part, crop, mirrored, others]
    whole, part = np.where(is_part, others, place), np.where(is_part, place, others)
    nearest = np.argsort(-similarity, kind="stable")[: max(count + 1, _LEAST_COMPARED)]
    same = compare_pairs(stack, Pairs(whole, part, mirrored.astype(bool), crop, similarity).only(nearest)).same
    colour_distance = np.abs(stack[nearest].chroma - one.chroma).mean(axis=(1, 2, 3))
    ranked = nearest[np.lexsort((_COST_OF_COLOUR * colour_distance - similarity[nearest], ~same))]
    return ranked[ranked != place][:count].tolist()

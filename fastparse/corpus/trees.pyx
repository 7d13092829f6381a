"""Facts about trees. `heads` has one entry for each word, as in the HEAD column: 0 is the root."""

from libc.stdint cimport int32_t

import numpy as np


def find_cycle(const int32_t[::1] heads):
    """The words of one cycle, in order, or an empty list. A negative head is unknown."""
    cdef int n = heads.shape[0], first, word
    cdef int32_t[::1] reached_from = np.zeros(n + 1, np.int32)
    for first in range(1, n + 1):
        word = first
        while word > 0 and not reached_from[word]:
            reached_from[word] = first
            word = heads[word - 1]
        if word > 0 and reached_from[word] == first:
            cycle = set()
            while word not in cycle:
                cycle.add(word)
                word = heads[word - 1]
            return sorted(cycle)
    return []


cdef void projective_order(const int32_t* heads, int n, int32_t* order, int32_t* size,
                           int32_t* scratch) noexcept nogil:
    """Rank words 0 to n by an in-order walk of their tree, and count the words of each subtree.

    `order` and `size` hold n + 1 numbers, `scratch` three times as many.
    """
    cdef int32_t* first_child = scratch
    cdef int32_t* sibling = scratch + n + 1
    cdef int32_t* ranked = scratch + 2 * (n + 1)
    cdef int word, child, rank = 0
    for word in range(n + 1):
        first_child[word], ranked[word], size[word] = 0, False, 1
    for word in range(n, 0, -1):
        sibling[word] = first_child[heads[word - 1]]
        first_child[heads[word - 1]] = word
    word = 0
    while True:
        child = first_child[word]
        if not ranked[word] and (child == 0 or child > word):
            order[word], ranked[word] = rank, True
            rank += 1
        if child:
            first_child[word] = sibling[child]
            word = child
        elif word:
            size[heads[word - 1]] += size[word]
            word = heads[word - 1]
        else:
            return


def nonprojective(const int32_t[::1] heads):
    """For each word: does its arc pass over a word that its head does not dominate?"""
    cdef int n = heads.shape[0], word, head, between
    cdef int32_t[::1] work = np.empty(5 * (n + 1), np.int32)
    cdef int32_t* order = &work[0]
    cdef int32_t* size = &work[n + 1]
    cdef int32_t* lowest = &work[2 * (n + 1)]
    result = np.zeros(n, bool)
    projective_order(&heads[0], n, order, size, lowest)
    for word in range(n + 1):
        if order[word] != word:
            break
    else:
        return result
    # A subtree's ranks are consecutive, and start below its head's by the size of its left dependents.
    for word in range(n + 1):
        lowest[word] = order[word]
    for word in range(1, n + 1):
        if word < heads[word - 1]:
            lowest[heads[word - 1]] -= size[word]
    for word in range(1, n + 1):
        head = heads[word - 1]
        for between in range(min(word, head) + 1, max(word, head)):
            if not 0 <= order[between] - lowest[head] < size[head]:
                result[word - 1] = True
                break
    return result


def lifted(heads):
    """A projective tree: the shortest non-projective arc moves up to its head's head until none is left."""
    heads = heads.copy()
    while (words := np.flatnonzero(nonprojective(heads))).size:
        shortest = words[np.argmin(abs(words + 1 - heads[words]))]
        heads[shortest] = heads[heads[shortest] - 1]
    return heads

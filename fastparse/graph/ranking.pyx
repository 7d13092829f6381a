"""The k best trees, by Lawler's partitioning (1972). As exact as the search for the one best tree."""

from libc.math cimport INFINITY
from libc.string cimport memcpy

from fastparse.graph.graph cimport copied_scores, fix_head
from fastparse.graph.inference cimport find_tree
from fastparse.graph.tree cimport Tree
from fastparse.templates.arena cimport reuse, take


cdef struct Ranking:
    Ranked* trees
    int count, k
    int settled   # the first trees, whose cells have been split, keep their places


cdef int rank_trees(Parts parts, Graph* graph, Shape shape, Ranked* trees, int k, Arena* arena,
                    Arena* scratch) except -1 nogil:
    """Fill `trees`, and return how many there are. `scratch` is reused for each search."""
    cdef Ranking ranking = Ranking(trees, 0, k, 0)
    cdef double* scores = graph.scores
    cdef const Ranked* best
    cdef double* arc
    cdef double score
    cdef int word
    search_cell(parts, shape, &ranking, NULL, 0, arena, scratch)
    if k > 1:
        graph.scores = copied_scores(graph, arena)
    while ranking.settled < min(ranking.count, k - 1):
        best = &trees[ranking.settled]
        ranking.settled += 1
        memcpy(graph.scores, scores, graph.size * graph.size * sizeof(double))
        enter_cell(graph, best)
        for word in range(max(best.word, 1), graph.size):
            arc = &graph.scores[word * graph.size + best.heads[word - 1]]
            score, arc[0] = arc[0], -INFINITY
            if has_head(graph, word):
                search_cell(parts, shape, &ranking, best, word, arena, scratch)
            arc[0] = score
            fix_head(graph, word, best.heads[word - 1])
    graph.scores = scores
    return ranking.count


cdef void enter_cell(Graph* graph, const Ranked* cell) noexcept nogil:
    cdef int word
    for word in range(1, cell.word):
        fix_head(graph, word, cell.heads[word - 1])
    while cell.parent:
        graph.scores[cell.word * graph.size + cell.parent.heads[cell.word - 1]] = -INFINITY
        cell = cell.parent


cdef bint has_head(const Graph* graph, int word) noexcept nogil:
    cdef int head
    for head in range(graph.size):
        if graph.scores[word * graph.size + head] > -INFINITY:
            return True
    return False


cdef int search_cell(Parts parts, Shape shape, Ranking* ranking, const Ranked* parent, int word,
                     Arena* arena, Arena* scratch) except -1 nogil:
    """Insert the best tree that the graph now allows among those that wait."""
    cdef Tree tree
    reuse(scratch)
    cdef double score = find_tree(parts, shape, &tree, scratch)
    cdef Ranked* trees = ranking.trees
    cdef int at = ranking.count
    if score == -INFINITY or (at == ranking.k and score <= trees[at - 1].score):
        return 0
    if at < ranking.k:
        trees[at].heads = <int32_t*>take(arena, tree.size * sizeof(int32_t))
        ranking.count += 1
    at = ranking.count - 1
    cdef int32_t* heads = <int32_t*>memcpy(trees[at].heads, tree.head + 1, (tree.size - 1) * sizeof(int32_t))
    while at > ranking.settled and score > trees[at - 1].score:
        trees[at] = trees[at - 1]
        at -= 1
    trees[at] = Ranked(score, heads, parent, word)
    return 0

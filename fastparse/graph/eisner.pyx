"""Eisner's algorithm (1996) and inside-outside: one recurrence, with max or with log-sum-exp."""

from libc.math cimport INFINITY, exp, log
from libc.string cimport memset

from fastparse.templates.arena cimport take


cdef struct Rule:  # an item is built from items left + k and right + k, for any k below count
    int left, right, count

cdef struct Chart:
    int size
    bint single_root, soft
    double* inside
    int* reach     # two for each head: its farthest possible dependents, on the left and on the right
    double* flow   # the probability that the tree uses an item; without `soft`, 0 or 1


# The items. Complete ones are stored twice, so that every rule reads two runs of memory.
cdef inline int incomplete(const Chart* chart, int head, int dependent) noexcept nogil:
    return head * chart.size + dependent


cdef inline int complete(const Chart* chart, int head, int end) noexcept nogil:
    return (chart.size + head) * chart.size + end


cdef inline int complete_by_end(const Chart* chart, int head, int end) noexcept nogil:
    return (2 * chart.size + end) * chart.size + head


cdef inline Rule under_arc(const Chart* chart, int i, int j) noexcept nogil:
    """Two complete spans that face each other. A single root has no dependent yet."""
    cdef int count = 1 if i == 0 and chart.single_root else j - i
    return Rule(complete(chart, i, i), complete(chart, j, i + 1), count)


cdef inline Rule completion(const Chart* chart, int head, int end) noexcept nogil:
    """An arc to the outermost dependent, and that word's own complete span."""
    cdef int first = head + 1 if head < end else max(end, chart.reach[2 * head])
    cdef int last = min(end, chart.reach[2 * head + 1]) if head < end else head - 1
    return Rule(incomplete(chart, head, first), complete_by_end(chart, first, end), last - first + 1)


cdef double eisner(const double* scores, int size, bint single_root, bint soft, double* arcs,
                   Arena* arena) except? -1 nogil:
    """Return the best tree's score, and set its `arcs` to 1; if `soft`, log Z and every arc's marginal.

    Both matrices go by dependent, then head. The result is -inf if there is no tree.
    """
    cdef size_t n_bytes = 3 * size * size * sizeof(double)
    cdef Chart chart = Chart(size, single_root, soft, <double*>take(arena, n_bytes),
                             <int*>take(arena, 2 * size * sizeof(int)), <double*>take(arena, n_bytes))
    fill_inside(&chart, scores)
    cdef double total = chart.inside[complete(&chart, 0, size - 1)]
    memset(chart.flow, 0, n_bytes)
    memset(arcs, 0, size * size * sizeof(double))
    if total > -INFINITY:
        chart.flow[complete(&chart, 0, size - 1)] = 1
        fill_outside(&chart, arcs)
    return total


cdef void fill_inside(Chart* chart, const double* scores) noexcept nogil:
    cdef int width, i, j, size = chart.size
    cdef double right, left, under
    for i in range(size):
        set_complete(chart, i, i, 0)
        chart.reach[2 * i] = chart.reach[2 * i + 1] = i
    for width in range(1, size):
        for i in range(size - width):
            j = i + width
            right, left = scores[j * size + i], scores[i * size + j] if i else -INFINITY
            under = 0
            if max(right, left) > -INFINITY:
                under = total_of(chart, under_arc(chart, i, j))
                chart.reach[2 * i + 1] = j if right > -INFINITY else chart.reach[2 * i + 1]
                chart.reach[2 * j] = i if left > -INFINITY else chart.reach[2 * j]
            chart.inside[incomplete(chart, i, j)] = under + right
            chart.inside[incomplete(chart, j, i)] = under + left
            set_complete(chart, i, j, total_of(chart, completion(chart, i, j)))
            set_complete(chart, j, i, total_of(chart, completion(chart, j, i)))


cdef inline void set_complete(Chart* chart, int head, int end, double value) noexcept nogil:
    chart.inside[complete(chart, head, end)] = chart.inside[complete_by_end(chart, head, end)] = value


cdef inline double total_of(const Chart* chart, Rule rule) noexcept nogil:
    cdef const double* left = chart.inside + rule.left
    cdef const double* right = chart.inside + rule.right
    cdef double best = -INFINITY, total = 0
    cdef int k
    for k in range(rule.count):
        best = max(best, left[k] + right[k])
    if not chart.soft or best == -INFINITY:
        return best
    for k in range(rule.count):
        total += share(left[k] + right[k] - best)
    return best + log(total)


cdef inline double share(double log_share) noexcept nogil:
    return exp(log_share) if log_share > -50 else 0  # less is lost in rounding, and most arcs are pruned


cdef void fill_outside(Chart* chart, double* arcs) noexcept nogil:
    cdef int width, i, j, size = chart.size
    for width in range(size - 1, 0, -1):
        for i in range(size - width):
            j = i + width
            spread(chart, completion(chart, i, j), complete_flow(chart, i, j))
            spread(chart, completion(chart, j, i), complete_flow(chart, j, i))
            arcs[j * size + i] = chart.flow[incomplete(chart, i, j)]
            arcs[i * size + j] = chart.flow[incomplete(chart, j, i)]
            spread(chart, under_arc(chart, i, j), arcs[j * size + i] + arcs[i * size + j])


cdef inline double complete_flow(const Chart* chart, int head, int end) noexcept nogil:
    return chart.flow[complete(chart, head, end)] + chart.flow[complete_by_end(chart, head, end)]


cdef inline void spread(Chart* chart, Rule rule, double flow) noexcept nogil:
    """Pass an item's flow to what it is built from: in proportion, or all to the first best way."""
    if flow == 0:
        return
    cdef double part, gap, total = total_of(chart, rule)
    cdef int k
    for k in range(rule.count):
        gap = chart.inside[rule.left + k] + chart.inside[rule.right + k] - total
        part = flow * share(gap) if chart.soft or gap == 0 else 0
        chart.flow[rule.left + k] += part
        chart.flow[rule.right + k] += part
        if part and not chart.soft:
            return

from libc.stdint cimport uint64_t

from fastparse.corpus.batch cimport Text


# Both read up to eight bytes past the end of the text.
cdef uint64_t hash_exactly(Text text) noexcept nogil
cdef uint64_t hash_lower(Text text) noexcept nogil

# Scratch memory for one sentence: taken piece by piece, never moved, and given back all at once.
from libc.stdlib cimport free, malloc


cdef extern from *:
    """
    #ifdef __SANITIZE_ADDRESS__
    #define UNDER_ASAN 1
    #else
    #define UNDER_ASAN 0
    #endif
    """
    enum: UNDER_ASAN


cdef struct Arena:  # starts as zeros
    char* block     # its first word points to the block before it
    size_t used
    size_t size


cdef inline void* take(Arena* arena, size_t size) except NULL nogil:
    if UNDER_ASAN:  # a block for each piece, so that an overrun is seen
        grow(arena, 16 + size)
        return arena.block + 16
    size = (size + 15) & ~(<size_t>15)
    if arena.used + size > arena.size:
        grow(arena, max(2 * arena.size, size + 16384))
    arena.used += size
    return arena.block + arena.used - size


cdef inline int grow(Arena* arena, size_t size) except -1 nogil:
    cdef char* block = <char*>malloc(size)
    if block == NULL:
        raise MemoryError
    (<char**>block)[0] = arena.block
    arena.block, arena.used, arena.size = block, 16, size
    return 0


cdef inline void reuse(Arena* arena) noexcept nogil:
    """Forget what was taken, and keep the largest block."""
    if arena.block:
        free_blocks((<char**>arena.block)[0])
        (<char**>arena.block)[0] = NULL
        arena.used = 16


cdef inline void free_blocks(char* block) noexcept nogil:
    cdef char* before
    while block:
        before = (<char**>block)[0]
        free(block)
        block = before

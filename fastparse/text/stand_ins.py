"""For punctuation and symbols that training hardly met, finds a common form of the same sort.

So a tagger and a parser take a guillemet for a quote, a bullet for the treebank's own, and an emoji for
a smiley.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from fastparse.text.sorts import Sort, sort_of
from fastparse.text.spelling import plain

_LEAST_USES = 5  # with fewer, a form is not learned well
_SYMBOLS = (Sort.EMOJI, Sort.CURRENCY, Sort.OPERATOR, Sort.SYMBOL)
_SIGNS = range(Sort.TERMINAL, Sort.SYMBOL + 1)
# Where to look, in order, if the treebank has no form of a sort.
_NEXT_BEST = {
    Sort.BULLET: (Sort.DASH,),
    Sort.EMOJI: (Sort.SYMBOL, Sort.OPERATOR, Sort.CURRENCY),
    Sort.SYMBOL: (Sort.EMOJI, Sort.OPERATOR, Sort.CURRENCY),
    Sort.OPERATOR: (Sort.SYMBOL,),
    Sort.CURRENCY: (Sort.SYMBOL,),
}


def sort_of_sign(form: str) -> Sort | None:
    """None for a form that has a letter, or that is a number."""
    if "\N{COMBINING ENCLOSING KEYCAP}" in form or "\N{VARIATION SELECTOR-16}" in form[:2]:
        return Sort.EMOJI
    if any(character.isalnum() for character in form):
        return None
    if not plain(form):
        return Sort.PUNCTUATION
    sort = Sort(sort_of(ord(form[0])))
    if sort == Sort.TERMINAL and form.startswith("..."):
        return Sort.ELLIPSIS
    return sort if sort in _SIGNS else None


def learn_signs(sentences: Iterable[Sequence[tuple[str, str]]]) -> tuple[list[str], dict[str, str]]:
    """From forms with their UPOS: the signs that are well known, and a stand-in by the name of each sort."""
    uses: Counter[tuple[str, str]] = Counter()
    as_first: Counter[tuple[str, str]] = Counter()
    for words in sentences:
        uses.update(words)
        as_first.update(words[:1])
    totals: Counter[str] = Counter()
    for (form, _), count in uses.items():
        totals[form] += count
    candidates: defaultdict[Sort, Counter[str]] = defaultdict(Counter)
    for (form, upos), count in uses.items():
        if count > totals[form] / 2 and (sort := _sort_in_treebank(form, upos)):
            candidates[sort][form] = count
            if sort in (Sort.DASH, Sort.PUNCTUATION) and as_first[form, upos] > count / 10:
                candidates[Sort.BULLET][form] = as_first[form, upos]
    stand_ins = {}
    for sort in map(Sort, _SIGNS):
        sources = [each for each in (sort, *_NEXT_BEST.get(sort, ())) if candidates[each]]
        if sources:
            stand_ins[sort.name.lower()] = candidates[sources[0]].most_common(1)[0][0]
    known = [form for form, count in totals.items() if count >= _LEAST_USES and sort_of_sign(form)]
    return [form for form in known if not form.isascii()], stand_ins


def _sort_in_treebank(form: str, upos: str) -> Sort | None:
    """Only if the form has the tag that UD gives to its sort."""
    sort = sort_of_sign(form)
    if sort and upos == "SYM" and sort not in _SYMBOLS:  # such as % and :)
        return Sort.EMOJI if len(set(form)) > 1 else Sort.SYMBOL
    return sort if upos == ("SYM" if sort in _SYMBOLS else "PUNCT") else None

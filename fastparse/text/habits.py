"""What a treebank and word lists show of each form, for the tokenizer's rules and templates."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from fastparse.corpus.tokens import Token
from fastparse.text.known import Habit
from fastparse.text.sorts import Sort, sort_of
from fastparse.text.spelling import plain

Habits = dict[str, int]

_LEAST_COMMON = 5  # uses
_LEAST_OPENING_SHARE = 0.6  # of a form's uses with a capital
_SHARE_OF_SENTENCES = 0.01  # a form that opens so many is an opener, even if it always has a capital
_SPEECH_TAG = 3  # tokens
_BEFORE_CLOSING_QUOTE = frozenset(",?!")


@dataclass
class Usage:
    """Counts of tokens, by their plain form in lower case."""

    uses: Counter[str] = field(default_factory=Counter)
    small: Counter[str] = field(default_factory=Counter)
    opening: Counter[str] = field(default_factory=Counter)  # with a capital, as a sentence's first word
    within: Counter[str] = field(default_factory=Counter)  # with a capital, later in a sentence
    reporting: Counter[str] = field(default_factory=Counter)

    def add(self, tokens: Sequence[Token]) -> None:
        forms, is_first = [plain(token.form) for token in tokens], True
        for form in forms:
            self.uses[form.lower()] += 1
            if form[:1].isupper():
                (self.opening if is_first else self.within)[form.lower()] += 1
            elif form[:1].islower():
                self.small[form.lower()] += 1
            is_first = is_first and not form[:1].isalpha()
        for place in range(1, len(forms)):
            is_quote = forms[place] and sort_of(ord(forms[place][0])) == Sort.QUOTE
            if is_quote and forms[place - 1] in _BEFORE_CLOSING_QUOTE and tokens[place].space_after:
                following = tokens[place + 1 : place + 1 + _SPEECH_TAG]
                verbs = [token.form.lower() for token in following if token.upos == "VERB"]
                self.reporting.update(verbs[:1])

    def without(self, part: "Usage") -> "Usage":
        return Usage(*(vars(self)[name] - counts for name, counts in vars(part).items()))

    def habits(self) -> Habits:
        n_sentences = self.opening.total()
        return {form: self._habits_of(form, n_sentences) for form in self.uses if form.strip()}

    def _habits_of(self, form: str, n_sentences: int) -> int:
        small, opening, within = self.small[form], self.opening[form], self.within[form]
        habits = int(Habit.TOKEN_FORM)
        if self.uses[form] >= _LEAST_COMMON:
            habits |= Habit.COMMON
        if small > within:
            habits |= Habit.USUALLY_SMALL
        # Uses in lower case show that the capital is not a name's, but a rare noun is often a name too.
        is_ordinary = small > within and opening > 1 and opening >= _LEAST_OPENING_SHARE * (opening + within)
        if is_ordinary or opening >= max(_LEAST_COMMON, _SHARE_OF_SENTENCES * n_sentences):
            habits |= Habit.OPENER
        if self.reporting[form]:
            habits |= Habit.REPORTING
        if _is_abbreviation(form) and len(form) > len("a.") and self.uses[form] > self.uses[form[:-1]]:
            habits |= Habit.SMALL_ABBREVIATION if small else Habit.CAPITAL_ABBREVIATION
        return habits


def listed_habits(forms: Iterable[str]) -> Habits:
    """Of those forms of a word list that matter to a tokenizer: all but plain runs of letters."""
    habits: defaultdict[str, int] = defaultdict(int)
    for form in forms:
        if form.isascii() and form.isalpha():
            continue
        form = " ".join(plain(form).split())
        habits[form.lower()] |= Habit.TOKEN_FORM
        if _is_abbreviation(form):
            habits[form.lower()] |= (
                Habit.CAPITAL_ABBREVIATION if form[0].isupper() else Habit.SMALL_ABBREVIATION
            )
    return dict(habits)


def merged(one: Habits, other: Habits) -> Habits:
    return one | {form: habits | one.get(form, 0) for form, habits in other.items()}


def _is_abbreviation(form: str) -> bool:
    return form.endswith(".") and form[0].isalpha() and not form.endswith("..")

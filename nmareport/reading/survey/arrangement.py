"""Finds how a row's columns fall into arms, and what names each arm's treatment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nmareport.errors import InputError
from nmareport.network.names import looks_like_a_control
from nmareport.reading.layout import Given, role_key
from nmareport.reading.sheet import Answers, Record, SheetColumn, giving
from nmareport.reading.survey import marks
from nmareport.reading.survey.contents import Contents, has_words, mostly, pair_off
from nmareport.reading.survey.fields import Field, fields_of
from nmareport.reading.survey.marks import Family, Marked, keys_of
from nmareport.reading.survey.studies import Studies
from nmareport.reading.survey.vocabulary import NUMBER_ROLES, is_background, letters, meaning_of, side_key, words_of
from nmareport.sequences import grouped
from nmareport.words import join, quoted, quoted_list

_NAMING = ("treatment", "group", "comparator")
# These programs define which way round an effect is: netmeta's is the first treatment against the second.
_KNOWN_DIRECTIONS = {("treat1", "treat2", "TE", "seTE"): ("1", "2"), ("_t1", "_t2", "_y"): ("2", "1")}

Names = dict[str, SheetColumn | str]  # each arm's treatment, by the arm's key; the only arm of a row has the key ""


@dataclass(frozen=True, eq=False)
class Arrangement:
    names: Names
    arms: dict[str, list[Field]]
    row: list[Field]  # the columns that do not surely belong to one of several arms
    given: dict[tuple[str, str], SheetColumn | None]  # by role and arm
    compared: tuple[str, str] | None = None  # of two arms, the experimental one and its comparator, if that is settled

    @property
    def is_wide(self) -> bool:
        return len(self.names) > 1

    def treatment(self, record: Record, arm: str) -> str:
        return name if isinstance(name := self.names[arm], str) else record[name]


class Arranger:
    def __init__(self, contents: Contents, given: Given, studies: Studies) -> None:
        self.contents, self.sheet, self.given = contents, contents.sheet, given.of_arms
        taken = {*studies.columns, *(given.outcome or ())}
        columns = [c for c in self.sheet.columns if c not in taken and (c.header or c in given.columns)]
        results = marks.results([column for column in columns if contents[column].has_pairs])
        self.row = fields_of({column: column.header for column in columns if column not in results}, contents)
        self.trials = list(grouped(contents.rows, studies.of.__getitem__).values())
        self.columns = [column for column in columns if column not in contents.aside - given.columns]
        finders = (marks.sided, marks.named, marks.numbered, marks.lettered)
        self.sided, self.named, self.numbered, self.lettered = (find(self.columns) for find in finders)
        self.sided |= results
        self.has_effects = any(each.role == "estimate" for each in self.row) or ("estimate", "") in self.given

    def arrangements(self) -> list[Arrangement]:
        """A row of one arm may also name its comparator, so a sheet can have two arrangements."""
        treatments, comparators = self._naming("treatment") or self._naming("group"), self._naming("comparator")
        if not treatments and (sides := [column for column in self.sheet.columns if column.side is not None]):
            treatments, comparators = sides[:1], sides[1:2]
        are_arms = bool(treatments) and self._differs_by_arm(treatments[0])
        is_open = not any(role == "treatment" and (arm or not column) for (role, arm), column in self.given.items())
        may_be_wide = ("treatment", "") not in self.given or comparators or not are_arms
        for family in (self.numbered, self.lettered, self._repeated_names()) if may_be_wide else ():
            if names := self._names_in(family):
                return [self._wide(family, names)]
        family = max((self.sided, self.named, self.numbered, self.lettered), key=self._size)
        family = family if self._size(family) else {}
        if treatments and comparators and is_open:
            names = self._agreed({"1": treatments, "2": comparators}, ("treatment", "comparator"))
            pair = self._wide(self.sided, names, compared=("1", "2"))
            return [pair, self._long(treatments)] if are_arms and not self._compares_two_arms(pair) else [pair]
        others = [column for column in self._could_name() if column not in treatments]
        repeated = {f.stem for f in self.row if f.role in NUMBER_ROLES and f.column.label != f.stem}
        is_a_trial_each = len(self.trials) == len(self.contents.rows) and self._of_words(others)
        could_be_pairs = family or len(repeated) > 1 or self.has_effects or is_a_trial_each
        if treatments and is_open and (are_arms or not could_be_pairs):
            return [self._long(treatments)]
        if is_open and not treatments and (possible := list(filter(self._differs_by_arm, self._could_name()))):
            extra = {"None: each row has several arms": giving({"treatment": []})}
            raise self._which("treatment", "the treatment", possible, extra)
        return [self._unnamed(family, treatments, comparators)]

    def _naming(self, role: str) -> list[SheetColumn]:
        """Return the column that the user gave this role, or else those whose headers plainly have it."""
        if (key := ("treatment" if role == "group" else role, "")) in self.given:
            return list(filter(None, [self.given[key]]))
        split = {column.index for column in self.sheet.columns if column.side is not None}
        plain = (each.column for each in self.row if each.meaning.is_plain(role) and each.values.cells)
        return [column for column in plain if column.index not in split and column not in self.given.values()]

    def _could_name(self) -> list[SheetColumn]:
        """Return the columns of words or of codes that are still free, the likeliest first."""
        fields = [f for f in self.row if f.values.is_text or (f.values.is_whole and f.role in ("", *_NAMING))]
        fields.sort(key=lambda each: (is_background(each.stem), each.role not in _NAMING, not each.values.is_text))
        return [f.column for f in fields if f.column in self.columns and f.column not in self.given.values()]

    def _of_words(self, columns: list[SheetColumn]) -> list[SheetColumn]:
        return [column for column in columns if self.contents[column].is_text and not is_background(column.header)]

    def _differs_by_arm(self, column: SheetColumn) -> bool:
        return 2 * sum(self.contents[column].varies_within(self.trials)) >= len(self.trials)

    def _size(self, family: Family) -> int:
        """Count a family's columns of numbers, if they are enough for its arms to have data."""
        stems = [each.stem for column, each in family.items() if self.contents[column].is_numeric]
        is_enough = len(set(stems)) > 1 or any(self.contents[column].has_pairs for column in family)
        return len(stems) if is_enough and not all(map(is_background, stems)) else 0

    def _repeated_names(self) -> Family:
        same = grouped((each for each in self.row if each.meaning.is_plain(*_NAMING)), lambda each: each.stem)
        fields = next((own for own in same.values() if own[1:]), [])
        return {each.column: Marked(str(number), each.stem) for number, each in enumerate(fields, start=1)}

    def _names_in(self, family: Family) -> Names:
        """Return the family's columns of treatments, if it has some that differ as those of two outcomes would not."""
        arms = {}
        for key in keys_of(family):
            own = {column: meaning_of(each.stem) for column, each in family.items() if each.key == key}
            given = {column: arm for (role, arm), column in self.given.items() if column and role in _NAMING}
            plain = ([column for column in own if own[column].is_plain(role)] for role in _NAMING)
            chosen = [column for column, arm in given.items() if arm == key or (not arm and column in own)]
            if (columns := chosen or next(filter(None, plain), [])) or any(each.is_known for each in own.values()):
                arms[key] = columns
        named = [own[0] for own in arms.values() if own and own[0] in family]
        if len(named) < 2 or self.contents[named[0]].cells == self.contents[named[1]].cells:
            return {}
        for key in (key for key in arms if not arms[key]):
            raise self._which(role_key("treatment", key), f"the treatment of arm {key}", self._could_name())
        return self._agreed(arms, [role_key("treatment", key) for key in arms])

    def _agreed(self, arms: dict[str, list[SheetColumn]], roles: Sequence[str]) -> Names:
        """Several columns may name the treatments if they agree, as a code and a name do. The name is then used."""
        ways = list(zip(*arms.values(), strict=False))
        cells = {way: [row[column] for column in way for row in self.contents.rows] for way in ways}
        if len({len(own) for own in arms.values()}) > 1:
            role, own = next((role, own) for role, own in zip(roles, arms.values(), strict=True) if own[1:])
            raise self._which(role, "the treatment", own)
        if all(pair_off(cells[ways[0]], cells[way]) for way in ways[1:]):
            return dict(zip(arms, max(ways, key=lambda way: has_words(cells[way])), strict=True))
        labels = {way: f"{join(column.label for column in way)}: {self.contents[way[0]].sample}" for way in ways}
        answers = {label: giving(dict(zip(roles, way, strict=True))) for way, label in labels.items()}
        raise self.sheet.ask("Which column names the treatment?", answers, (), [c for way in ways for c in way])

    def _which(self, role: str, what: str, columns: list[SheetColumn], extra: Answers | None = None) -> InputError:
        answers = {f"{c.label}: {self.contents[c].sample}": giving({role: c}) for c in columns} | (extra or {})
        if not answers:
            return InputError(f"No column names {what}. {self.sheet.headers_are()}")
        return self.sheet.ask(f"Which column names {what}?", answers, columns=columns)

    def _long(self, treatments: list[SheetColumn]) -> Arrangement:
        names = self._agreed({"": treatments}, ["treatment"])
        name = next(column for column in treatments if column is names[""])
        fields = [each for each in self.row if each.column not in treatments]
        if ("treatment", "") not in self.given:
            self._ask_if_it_names_treatments(name, [c for c in self._could_name() if c not in treatments])
        return Arrangement(names, {"": fields}, fields, self.given)

    def _ask_if_it_names_treatments(self, name: SheetColumn, others: list[SheetColumn]) -> None:
        """`Arm` may hold 1, 2, 3 or "control" in every trial, and `t` may be a time, beside the real names."""
        is_group = meaning_of(name.header).role == "group" and letters(name.header) != "node"
        is_weak = len(name.header) == 1 and not has_words(self.contents[name].distinct)
        cells = [(n, letters(row[name]).removeprefix("arm")) for own in self.trials for n, row in enumerate(own)]
        are_counted = all(cell in (str(n + 1), is_group and chr(ord("a") + n % 26)) for n, cell in cells)
        are_places = are_counted or all(cell[1:] and side_key(cell) for _, cell in cells)
        rivals = self._of_words(others)
        if not are_places:  # then a column that only spells out the codes is no rival
            own = [row[name] for row in self.contents.rows]
            rivals = [c for c in rivals if not pair_off(own, (row[c] for row in self.contents.rows))]
            rivals = rivals if is_group or is_weak else []
        if (rivals := list(filter(self._differs_by_arm, rivals))) or (are_places and is_group):
            raise self._which("treatment", "the treatment", [*rivals, name])

    def _compares_two_arms(self, pair: Arrangement) -> bool:
        """Whether the rows' numbers belong to two arms, and not to the one that each row names first."""
        firsts = [(row, {"", *(pair.treatment(other, "1") for other in rows)}) for rows in self.trials for row in rows]
        has_no_row = mostly((pair.treatment(row, "2") not in own for row, own in firsts), 0.5)
        return any(f.role in NUMBER_ROLES for f in pair.arms["1"]) or (self.has_effects and has_no_row)

    def _unnamed(self, family: Family, treatments: list[SheetColumn], comparators: list[SheetColumn]) -> Arrangement:
        """Each row has several arms, but the headers do not plainly say which column names each."""
        keys, are_sides = keys_of(family) or ["1", "2"], family is self.sided or not family
        given: dict[str, SheetColumn | None] = {}
        if len(keys) == 2:
            sides = zip(sorted(keys, key=looks_like_a_control), (treatments, comparators), strict=True)
            given = {key: own[0] for key, own in sides if own}
        given |= {_key(arm, family): c for (role, arm), c in self.given.items() if role == "treatment" and arm}
        names: Names = {}
        for key in dict.fromkeys([*keys, *given]):
            mark = next((each.mark for each in family.values() if each.key == key), "")
            if not (name := given.get(key) or (mark if key in given or self._marks_are_names(family) else "")):
                raise self._ask_for_name(family, key, mark, names | {k: c for k, c in given.items() if c})
            names[key] = name
        return self._wide(family or self.sided, names, ("1", "2") if are_sides and family else None)

    def _marks_are_names(self, family: Family) -> bool:
        """Whether the marks are the treatments, as in Stata's `dA nA dB nB`, since no column could name them."""
        others = (column for column in self._could_name() if not is_background(column.header))
        are_places = any({"arm", "group"} & set(words_of(key)) for key in keys_of(family))
        if are_places or any(self.contents[column].is_text or column not in family for column in others):
            return False
        return family is self.sided or family is self.named or any(each.stem == "d" for each in family.values())

    def _ask_for_name(self, family: Family, key: str, mark: str, names: Names) -> InputError:
        possible = [column for column in self._could_name() if column not in names.values()]
        marked, of_words = [c for c, each in family.items() if each.key == key], self._of_words(possible)
        possible.sort(key=lambda column: (column not in of_words, column not in marked))
        own = [column.label for column in marked if self.contents[column].is_numeric]
        if not own:
            role = "comparator" if names else "treatment"
            return self._which(role, f"the {role}", possible)
        none = giving({role_key("treatment", other): [] for other in keys_of(family) if other not in names})
        what = f"the treatment whose numbers are under {quoted_list(own, 3)}"
        return self._which(role_key("treatment", key), what, possible, {f"None: it is always {quoted(mark)}": none})

    def _wide(self, naming: Family, names: Names, compared: tuple[str, str] | None = None) -> Arrangement:
        given = {(role, _key(arm, naming)): column for (role, arm), column in self.given.items()}
        placed, assumed = self._placed(naming, names)
        # A column that the user gave to an arm settles the order of those that were only assumed.
        chosen = {c: arm for (role, arm), c in given.items() if c and arm in names and role in NUMBER_ROLES}
        if settling := next((column for column in chosen if column in assumed), None):
            swap = {placed[settling].key: chosen[settling], chosen[settling]: placed[settling].key}
            placed |= {c: placed[c]._replace(key=swap.get(placed[c].key, placed[c].key)) for c in assumed}
            assumed = set()
        placed |= {c: Marked(arm, placed[c].stem if c in placed else c.header) for c, arm in chosen.items()}
        arms = {}
        for key in names:
            stems = {c: each.stem for c, each in placed.items() if each.key == key and c not in names.values()}
            arms[key] = [replace(each, is_assumed=each.column in assumed) for each in fields_of(stems, self.contents)]
        row = [each for each in self.row if each.column not in {*placed, *names.values()} - assumed]
        headers, key_of = {column.header for column in self.columns}, {name: key for key, name in names.items()}
        compared = next((order for own, order in _KNOWN_DIRECTIONS.items() if headers.issuperset(own)), compared)
        treated, baseline = (key_of.get(given.get((role, "")) or "") for role in ("treatment", "comparator"))
        return Arrangement(names, arms, row, given, (treated, baseline) if treated and baseline else compared)

    def _placed(self, naming: Family, names: Names) -> tuple[Family, set[SheetColumn]]:
        """Give columns to arms. Those not marked like the arms' names are placed by their order, and are `assumed`."""
        placed = {column: each for column, each in naming.items() if each.key in names}
        starts = {key: name for key, name in names.items() if isinstance(name, SheetColumn)}
        if naming is self.sided:
            is_sure = "1" not in starts or meaning_of(starts["1"].header).role != "comparator"
        else:
            is_sure = all(name in naming or ("treatment", key) in self.given for key, name in starts.items())
        assumed = set() if is_sure else set(placed)
        for family in (self.sided, self.numbered, self.lettered, *([] if self.has_effects else [self.named])):
            own = {c: each for c, each in family.items() if c not in placed and not self.contents[c].is_text}
            if len(keys_of(own)) == len(names):
                key_of = dict(zip(keys_of(own), names, strict=True))
                placed |= {column: each._replace(key=key_of[each.key]) for column, each in own.items()}
                assumed.update(own)
        for same in grouped((c for c in self.columns if c not in placed), lambda column: column.header).values():
            if len(same) % len(names) == 0:
                # A repeated header surely belongs to the arm that is named last before it, if each arm gets as many.
                keys = [next((k for k in reversed(starts) if starts[k].index <= c.index), "") for c in same]
                if any(keys.count(key) * len(names) != len(same) for key in names):
                    keys, assumed = list(names) * len(same), assumed.union(same)
                placed |= {column: Marked(key, column.header) for column, key in zip(same, keys, strict=False)}
        return placed, assumed


def _key(arm: str, family: Family) -> str:
    """The user may call an arm by its mark, by its side of the comparison, or by its place in the row."""
    keys, place = keys_of(family), side_key(arm) or arm
    return arm if arm in keys else dict(zip("123456789", keys, strict=False)).get(place, place)

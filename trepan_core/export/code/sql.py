"""The tree as one CASE expression in standard SQL. A missing value is NULL."""

from collections.abc import Iterator

from trepan_core.errors import TrepanError
from trepan_core.export.code.nesting import Chain, chain_of
from trepan_core.phrases import number_words
from trepan_core.tables.schema import Category
from trepan_core.tree import Condition, Op, Test, Tree

_SAFE_DIGITS = 15


def to_sql(tree: Tree) -> str:
    _check_names(tree)
    chain = chain_of(tree)
    # All the results of a CASE must have one type.
    as_text = any(isinstance(name, str) for name in tree.classes)
    sql = "\n".join(_lines(chain, as_text)) if chain.branches else _answer(chain, as_text)
    if "\0" in sql:
        raise TrepanError("A name in this tree holds a NUL character, which SQL cannot spell. Rename it.")
    note = tree.target.note.replace("*/", "* /").replace("/*", "/ *")  # a name must not end the comment
    return f"/* {note} */\n{sql}\n" if note else f"{sql}\n"


def _check_names(tree: Tree) -> None:
    spellings: dict[bytes, list[str]] = {}
    for name in tree.schema.names:
        spellings.setdefault(name.encode().lower(), []).append(name)  # databases fold only ASCII letters
    for name in tree.tested_columns:
        if len(alike := spellings[name.encode().lower()]) > 1:
            raise TrepanError(
                f'The columns "{alike[0]}" and "{alike[1]}" differ only by case, so a database may take '
                "one for the other. Rename one of them and grow the tree again, or export it as Python."
            )


def _lines(chain: Chain, as_text: bool, indent: str = "") -> Iterator[str]:
    yield f"{indent}CASE"
    for test, then in chain.branches:
        when = f"{indent}  WHEN {_test(test, indent + ' ' * 4)} THEN"
        if then.branches:
            yield when
            yield from _lines(then, as_text, indent + "    ")
        else:
            yield f"{when} {_answer(then, as_text)}"
    yield f"{indent}  ELSE {_answer(chain, as_text)}"
    yield f"{indent}END"


def _answer(chain: Chain, as_text: bool) -> str:
    answer = str(chain.otherwise) if as_text else chain.otherwise
    return _double(answer) if isinstance(answer, float) else _literal(answer)


def _test(test: Test, indent: str) -> str:
    conditions = [_condition(condition) for condition in test.conditions]
    if test.m in (1, test.n):
        return f"\n{indent}{'OR' if test.m == 1 else 'AND'} ".join(conditions)
    counts = (f"CASE WHEN {condition} THEN 1 ELSE 0 END" for condition in conditions)
    return f"\n{indent} + ".join(counts) + f" >= {test.m}"


def _condition(condition: Condition) -> str:
    """Nothing is ever negated around this, so a NULL result counts as false."""
    column = _quoted(condition.column, '"')
    match condition.op:
        case Op.MISSING:
            return f"{column} IS NULL"
        case Op.KNOWN:
            return f"{column} IS NOT NULL"
        case Op.AT_MOST | Op.ABOVE:
            comparison = f"{column} {condition.op} {_literal(float(condition.threshold))}"
        case _:
            comparison = f"{column} {condition.op.upper()} ({', '.join(map(_literal, condition.categories))})"
    return f"({comparison} OR {column} IS NULL)" if condition.if_missing else comparison


def _literal(value: Category) -> str:
    if isinstance(value, str):
        return _quoted(value, "'")
    if not isinstance(value, float):
        return str(value).upper()
    # A plain 14.8 takes the column's precision, as in the tree. A longer decimal could be rounded twice on
    # the way to a double.
    digits = number_words(value).replace(",", "")
    return digits if len(digits) <= _SAFE_DIGITS else _double(value)


def _double(value: float) -> str:
    """It is the exponent that makes a literal a double rather than a decimal."""
    return str(value) if "e" in str(value) else f"{value}e0"


def _quoted(text: str, quote: str) -> str:
    return quote + text.replace(quote, 2 * quote) + quote

"""The tree as one CASE expression in SQL. A missing value is NULL."""

from collections.abc import Iterator

from trepan_core.errors import TrepanError
from trepan_core.export.code.dialects import STANDARD, Dialect, dialect_named
from trepan_core.export.code.nesting import Chain, chain_of
from trepan_core.export.code.sql_conditions import condition_sql
from trepan_core.export.code.sql_names import identifiers, new_names
from trepan_core.export.code.sql_values import double, literal
from trepan_core.phrases import one_line
from trepan_core.tree import Op, Test, Tree

# MySQL reads "sex" as text, and would give every row one answer. Only it and MariaDB run what a /*! comment
# holds, so they stop here, and quote these words in their error.
_NOT_FOR_MYSQL = "/*! For MySQL or MariaDB, export this tree with the dialect mysql. */"
# Spark and BigQuery do the same, but stop at this type. So a tree that tests no number gets a branch for it.
_NOT_FOR_SPARK = "WHEN CAST(0 AS DOUBLE PRECISION) = 1 THEN NULL /* Spark and BigQuery need their dialect. */"


def to_sql(tree: Tree, dialect: str = STANDARD.name) -> str:
    chosen = dialect_named(dialect)
    sql = "\n".join([*_comments(tree, chosen), *_Writer(tree, chosen).lines(chain_of(tree))])
    if "\0" in sql:
        raise TrepanError("A name in this tree holds a NUL character, which SQL cannot spell. Rename it.")
    return sql + "\n"


def _comments(tree: Tree, dialect: Dialect) -> Iterator[str]:
    if dialect is STANDARD:
        yield _NOT_FOR_MYSQL
    renamings = [
        f'A database may take the column "{name}" for an earlier one, so name it "{new_name}" there.'
        for name, new_name in new_names(tree.schema, dialect).items()
    ]
    for note in filter(None, [tree.target.note, *renamings]):
        # A name must not end the comment.
        yield f"/* {one_line(note).replace('*/', '* /').replace('/*', '/ *')} */"


class _Writer:
    def __init__(self, tree: Tree, dialect: Dialect) -> None:
        self.schema, self.dialect = tree.schema, dialect
        self.identifiers = identifiers(tree.schema, dialect)
        # All the results of a CASE must have one type.
        self.answers_in_text = any(isinstance(name, str) for name in tree.classes)
        self.tests_a_number = any(
            one.op in (Op.AT_MOST, Op.ABOVE) and not tree.schema[one.column].dates
            for test in tree.tests
            for one in test.conditions
        )

    def lines(self, chain: Chain, indent: str = "") -> Iterator[str]:
        if not chain.branches:
            yield self._answer(chain)
            return
        yield f"{indent}CASE"
        if self.dialect is STANDARD and not (indent or self.tests_a_number):
            yield f"  {_NOT_FOR_SPARK}"
        for test, then in chain.branches:
            when = f"{indent}  WHEN {self._test(test, indent + ' ' * 4)} THEN"
            if then.branches:
                yield when
                yield from self.lines(then, indent + "    ")
            else:
                yield f"{when} {self._answer(then)}"
        yield f"{indent}  ELSE {self._answer(chain)}"
        yield f"{indent}END"

    def _answer(self, chain: Chain) -> str:
        answer = str(chain.otherwise) if self.answers_in_text else chain.otherwise
        return double(answer) if isinstance(answer, float) else literal(answer, self.dialect)

    def _test(self, test: Test, indent: str) -> str:
        conditions = [
            condition_sql(self.identifiers, one, self.schema[one.column], self.dialect)
            for one in test.conditions
        ]
        if test.m in (1, test.n):
            return f"\n{indent}{'OR' if test.m == 1 else 'AND'} ".join(conditions)
        # Not a sum of the conditions themselves: one NULL would make it NULL, and few databases add booleans.
        counts = (f"CASE WHEN {condition} THEN 1 ELSE 0 END" for condition in conditions)
        return f"\n{indent} + ".join(counts) + f" >= {test.m}"

"""Tables as Markdown and as LaTeX. Names that users typed stay text in both."""

import re
from collections.abc import Iterable

from msd_core.study.tables import Table

_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|&]")
_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "±": r"$\pm$", "λ": r"$\lambda$"}
    | {"†": r"$^\dagger$", "‡": r"$^\ddagger$", "⋆": r"$^\star$"}
)


def as_markdown(tables: Iterable[Table], methods: str) -> str:
    def escape(text: str) -> str:
        return _MARKDOWN_SIGNS.sub(r"\\\g<0>", text)

    blocks = []
    for table in tables:
        rows = [list(table.cells.columns), ["---"] * table.cells.shape[1], *table.cells.to_numpy().tolist()]
        grid = "\n".join(f"| {' | '.join(map(escape, row))} |" for row in rows)
        blocks += [f"## {escape(table.title)}", grid, escape(table.note)]
    return "\n\n".join([*blocks, "## Methods", escape(methods)]) + "\n"


def as_latex(tables: Iterable[Table]) -> str:
    def row(cells: Iterable[str]) -> str:
        return " & ".join(cell.translate(_LATEX) for cell in cells) + r" \\"

    lines = [r"% Needs \usepackage{booktabs}."]
    for table in tables:
        lines += [
            "",
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{f'{table.title}. {table.note}'.translate(_LATEX)}}}",
            rf"\begin{{tabular}}{{{'l' * table.cells.shape[1]}}}",
            r"\toprule",
            row(table.cells.columns),
            r"\midrule",
            *map(row, table.cells.to_numpy()),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"

"""The chart of docs/results.md, as SVG: a GCN's ΔSP on each graph."""

import pandas as pd

_MARKS = {
    ("Original", "debiased"): ("Before", "#6b7280"),
    ("Transport repair", "debiased"): ("In this graph", "#0f766e"),
    ("Transport repair", "applied"): ("New people, repaired", "#2563eb"),
    ("Transport repair", "raw"): ("New people, unrepaired", "#d97706"),
}
_LEFT, _WIDTH, _TOP, _ROW = 150, 560, 70, 34


def chart(table: pd.DataFrame) -> str:
    gaps = table.query("protocol == 'default' and backbone == 'gcn'").pivot(
        index="graph", columns=["variant", "serve"], values="delta_sp"
    )
    gaps = gaps.loc[table["graph"].unique(), list(_MARKS)]
    most, bottom = 10 * (int(gaps.max(axis=None)) // 10 + 1), _TOP + _ROW * len(gaps)
    parts = ['<text x="12" y="22" font-weight="bold">ΔSP of a GCN with transport repair</text>']
    for place, (name, colour) in enumerate(_MARKS.values()):
        x = (20, 110, 240, 430)[place]
        parts.append(f'<circle cx="{x}" cy="44" r="5" fill="{colour}"/>')
        parts.append(f'<text x="{x + 10}" y="49">{name}</text>')
    for tick in range(0, most + 1, 10):
        x = _LEFT + _WIDTH * tick / most
        parts.append(f'<path d="M{x:.0f} {_TOP}V{bottom}" stroke="#e5e7eb"/>')
        parts.append(f'<text x="{x:.0f}" y="{bottom + 18}" text-anchor="middle">{tick}</text>')
    for row, (graph, figures) in enumerate(gaps.iterrows()):
        y = _TOP + _ROW * row + 17
        parts.append(f'<text x="{_LEFT - 14}" y="{y + 5}" text-anchor="end">{graph}</text>')
        for place, ((_, colour), gap) in enumerate(zip(_MARKS.values(), figures, strict=True)):
            x, line = _LEFT + _WIDTH * gap / most, y - 9 + 6 * place
            parts.append(f'<path d="M{_LEFT} {line}H{x:.0f}" stroke="{colour}" stroke-width="5"/>')
    frame = f'viewBox="0 0 740 {bottom + 30}" font-family="sans-serif" font-size="14"'
    body = "\n".join(['<rect width="100%" height="100%" fill="white"/>', *parts])
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>\n{body}\n</svg>\n'

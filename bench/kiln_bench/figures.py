"""Measured figures, and the table that sets them beside their targets and peers."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from kiln_bench.command import BENCH, Json


@dataclass
class Figure:
    id: str
    unit: str
    value: float
    details: Json = field(default_factory=dict)
    peers: dict[str, float] = field(default_factory=dict)
    target: str = ""
    is_met: bool | None = None
    measured_peer: str = ""  # Set where the figure is a peer's, for Kiln's figure with the same id.


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def fold_in_peers(figures: list[Figure]) -> list[Figure]:
    """Sets each peer's figure beside Kiln's; one that has no match stays a row."""
    ours = {figure.id: figure for figure in figures if not figure.measured_peer}
    rows = list(ours.values())
    for peer in (figure for figure in figures if figure.measured_peer):
        if peer.id in ours:
            ours[peer.id].peers[peer.measured_peer] = peer.value
            ours[peer.id].details[peer.measured_peer] = peer.details
        else:
            rows.append(replace(peer, id=f"{peer.id} ({peer.measured_peer})"))
    return rows


def apply_targets(figures: list[Figure]) -> None:
    targets = tomllib.loads((BENCH / "targets.toml").read_text(encoding="utf-8"))
    for figure in figures:
        target = targets.get(figure.id, {})
        if "times_peer" in target and figure.peers:
            target["at_least"] = target["times_peer"] * max(figure.peers.values())
        if "times_faster" in target and figure.peers:
            target["at_most"] = min(figure.peers.values()) / target["times_faster"]
        if "at_least" in target:
            figure.target = f">= {number(target['at_least'])}"
            figure.is_met = figure.value >= target["at_least"]
        if "at_most" in target:
            figure.target = f"<= {number(target['at_most'])}"
            figure.is_met = figure.value <= target["at_most"]
        if "recorded" in target:
            figure.peers[f"{target['recorded']['name']} (recorded)"] = target["recorded"]["value"]


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def figure_table(figures: list[Figure]) -> str:
    verdicts = {None: "", True: ", met", False: ", MISSED"}
    rows = [
        [
            figure.id,
            f"{number(figure.value)} {figure.unit}",
            figure.target + verdicts[figure.is_met],
            "; ".join(f"{name}: {number(value)}" for name, value in figure.peers.items()),
        ]
        for figure in figures
    ]
    return markdown_table(["Figure", "Measured", "Target", "Peer"], rows)

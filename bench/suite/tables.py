"""Results as Markdown."""

from figures import CPU_FIGURES, GPU_FIGURES, Figure, with_type_ratios
from setting import Results


def rounded(value: float) -> str:
    return f"{value:.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"


def row_of(figure: Figure, values: list[float]) -> str:
    if not values:
        return f"| {figure.title} | not measured | |"
    least, most = min(values), max(values)
    measured = " to ".join(dict.fromkeys([rounded(least), rounded(most)])) + figure.unit
    target, is_met = "", True
    if figure.at_least is not None:
        target, is_met = f"≥ {figure.at_least:g}", least >= figure.at_least
    if figure.at_most is not None:
        target, is_met = f"≤ {figure.at_most:g}", most <= figure.at_most
    return f"| {figure.title} | {measured} | {target}{'' if is_met else ' **missed**'} |"


def show_stacks(results: Results) -> None:
    backends = ("peer", "default", "shipped")
    cases = {name: case for name, case in results.items() if "shipped_us" in case}
    if not cases:
        return
    print("\n| Microseconds per call | Peer | Default | Shipped | Shipped, GFLOP/s |\n|---|--:|--:|--:|--:|")
    for name, case in cases.items():
        times = [rounded(case[f"{backend}_us"]) if f"{backend}_us" in case else "-" for backend in backends]
        rate = rounded(1e-3 * case["flops"] / case["shipped_us"]) if "flops" in case else ""
        print(f"| {name.replace('/', ' ')} | {' | '.join(times)} | {rate} |")


def show_multiplications(results: Results) -> None:
    cases = {name: case for name, case in results.items() if name.startswith("dbcsr/")}
    if not cases:
        return
    print("\n| Seconds per multiplication | Peer | On the device | libxstream | On the device |\n|---|--:|--:|--:|--:|")
    for name, case in cases.items():
        cells = [f"{case[f'{backend}_seconds']:.3f} | {case[f'{backend}_share']:g}%" if f"{backend}_share" in case
                 else "- | -" for backend in ("peer", "ours")]
        print(f"| {name.removeprefix('dbcsr/')} | {' | '.join(cells)} |")


def show_cp2k(results: Results) -> None:
    cases = {name: case for name, case in results.items() if name.startswith(("cp2k/", "dbm/"))}
    if not cases:
        return
    print("\n| Seconds | Multiplying: peer | libxstream | Whole job: peer | libxstream |\n|---|--:|--:|--:|--:|")
    for name, case in cases.items():
        counters = ("peer_seconds", "ours_seconds", "peer_job_seconds", "ours_job_seconds")
        cells = [f"{case[counter]:.3f}" if counter in case else "-" for counter in counters]
        print(f"| {name.replace('/', ' ')} | {' | '.join(cells)} |")


def show(device: str, is_cpu: bool, results: Results) -> None:
    print(f"On {device}:\n\n| | Measured | Target |\n|---|--:|--:|")
    cases = with_type_ratios(results)
    for heading, figures in (CPU_FIGURES if is_cpu else GPU_FIGURES).items():
        values = [figure.values(cases) for figure in figures]
        if any(values):
            print(f"| **{heading}** | | |", *map(row_of, figures, values), sep="\n")
        else:
            print(f"| **{heading}** | not measured | |")
    show_stacks(results)
    show_multiplications(results)
    show_cp2k(results)

"""`fairgate explain`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping

from fairgate.errors import FairgateError, suggest
from fairgate.extensions import Command, Metric
from fairgate.hookspecs import hookimpl
from fairgate.registry import installed
from fairgate.terminal import wrap


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("metric", metavar="METRIC", nargs="?", help="leave out to list them all")


def _run(options: Namespace) -> int:
    metrics, name = installed().metrics, options.metric
    if name and name not in metrics:
        raise FairgateError(f"unknown metric {name!r}. {suggest(name, metrics)}")
    print("\n".join(_explanation(metrics[name]) if name else _listing(metrics)))
    return 0


def _listing(metrics: Mapping[str, Metric]) -> Iterator[str]:
    width = max(map(len, metrics)) + 2
    for name in sorted(metrics):
        yield from wrap(metrics[name].summary, name.ljust(width), " " * width)
    yield "\n`fairgate explain METRIC` says when one suits, and gives a snippet."


def _explanation(metric: Metric) -> Iterator[str]:
    yield from wrap(f"{metric.name}: {metric.summary}")
    yield ""
    yield from wrap(metric.guidance)
    yield ""
    facts = [("Needs", need.value) for need in metric.needs]
    facts += [("Findings", metric.scope.value), ("Adverse", metric.adverse.value)]
    facts.append(("Parity", "none" if metric.parity is None else f"{metric.parity:g}"))
    for name, field in metric.options.model_fields.items():
        facts.append(("Option", f"`{name}`. {field.description or ''}"))
    for title, fact in facts:
        yield from wrap(fact, f"{title:10}", " " * 10)
    yield f"\nchecks:\n  my-check: {{metric: {metric.name}, {metric.example}}}"


@hookimpl
def fairgate_commands() -> list[Command]:
    return [
        Command(
            name="explain",
            summary="Say what a metric means and when it suits.",
            configure=_configure,
            run=_run,
        )
    ]

"""`fairgate explain`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Mapping, Sequence

from fairgate.errors import FairgateError, suggest
from fairgate.extensions import Command, Metric
from fairgate.hookspecs import hookimpl
from fairgate.policy.catalogues import Catalogue, Catalogues, split_clause
from fairgate.policy.layers import baselines
from fairgate.policy.loading import load_policy
from fairgate.policy.options import TailoringOptions
from fairgate.registry import installed
from fairgate.terminal import printable, wrap


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "topic",
        metavar="TOPIC",
        nargs="?",
        help="a metric, clause, framework or baseline; leave out to list them",
    )
    parser.add_argument("--policy", metavar="PATH", help="a policy whose own catalogues to include")


def _run(options: Namespace) -> int:
    metrics = installed().metrics
    own = load_policy(options.policy, metrics).policy.catalogues if options.policy else {}
    print("\n".join(_about(options.topic, metrics, Catalogues(own))))
    return 0


def _about(topic: str, metrics: Mapping[str, Metric], catalogues: Catalogues) -> Iterable[str]:
    if not topic:
        return _listing(metrics, catalogues)
    if topic in metrics:
        return _metric(metrics[topic])
    if topic in catalogues.names:
        return _framework(topic, catalogues[topic])
    if topic in baselines():
        return baselines()[topic].read_text(encoding="utf-8").splitlines()
    if "/" not in topic:
        choices = suggest(topic, [*baselines(), *catalogues.names, *metrics])
        raise FairgateError(f"unknown metric, framework or baseline {topic!r}. {choices}")
    if mistake := catalogues.mistake_in_clause(topic):
        raise FairgateError(mistake)
    return _clause(topic, catalogues)


def _columns(rows: Sequence[tuple[str, str | None]]) -> Iterator[str]:
    width = max(len(printable(title)) for title, _ in rows) + 2
    for title, text in rows:
        yield from wrap(text or "", printable(title).ljust(width), " " * width)


def _listing(metrics: Mapping[str, Metric], catalogues: Catalogues) -> Iterator[str]:
    yield from _columns([(name, metrics[name].summary) for name in sorted(metrics)])
    yield ""
    yield from _columns(
        [("Frameworks", ", ".join(catalogues.names)), ("Baselines", ", ".join(baselines()))]
    )
    yield "\n`fairgate explain NAME` says more of each."


def _framework(name: str, catalogue: Catalogue) -> Iterator[str]:
    yield from wrap(f"{name}: {catalogue.title} (version {catalogue.version}, {catalogue.date})")
    yield from ["", *wrap(catalogue.scope), ""]
    yield from _columns([(key, clause.asks) for key, clause in catalogue.clauses.items()])
    yield from ["", *wrap(f"`fairgate explain {name}/CLAUSE` says what can answer one.")]


def _clause(name: str, catalogues: Catalogues) -> Iterator[str]:
    catalogue, clause = catalogues[split_clause(name)[0]], catalogues.clause(name)
    yield from wrap(f"{name}: {catalogue.title}, {clause.citation}")
    yield from ["", *wrap(clause.asks), ""]
    yield from _columns(
        [
            ("Scope", clause.scope or catalogue.scope),
            ("Measurement", clause.measurement),
            ("Document", clause.document),
            ("Caution", clause.caution),
            ("Source", f"A paraphrase as of {catalogue.date}, and not legal advice."),
        ]
    )
    if clause.link:
        yield printable(clause.link)
    yield ""
    if clause.measurement:
        yield f"checks:\n  my-check: {{metric: METRIC, maps_to: [{printable(name)}]}}"
    if clause.document:
        yield "attestations:"
        yield f"  - {{clause: {printable(name)}, document: FILE, by: ROLE, date: YYYY-MM-DD}}"


def _metric(metric: Metric) -> Iterator[str]:
    yield from wrap(f"{metric.name}: {metric.summary}")
    yield ""
    yield from wrap(metric.guidance)
    yield ""
    stated = {
        "Needs": [need.value for need in metric.needs],
        "Findings": [metric.scope.value],
        "Adverse": [metric.adverse.value],
        "Parity": ["none" if metric.parity is None else f"{metric.parity:g}"],
    }
    if issubclass(metric.options, TailoringOptions):
        stated |= {heading: [text] for heading, text in metric.options.tailored_facts.items()}
    facts = [(heading, text) for heading, texts in stated.items() for text in texts]
    for name, field in metric.options.model_fields.items():
        facts.append(("Option", f"`{name}`. {field.description or ''}"))
    yield from _columns(facts)
    yield f"\nchecks:\n  my-check: {{metric: {metric.name}, {metric.example}}}"


@hookimpl
def fairgate_commands() -> list[Command]:
    return [
        Command(
            name="explain",
            summary="Say what a metric or a clause means, and when it suits.",
            configure=_configure,
            run=_run,
        )
    ]

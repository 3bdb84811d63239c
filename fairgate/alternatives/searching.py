"""Trains every suitable method, shortlists on training rows, and only then uses the policy's."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path

from fairgate.alternatives.blinding import withheld_inputs
from fairgate.alternatives.incumbent import Incumbent, gate_incumbent
from fairgate.alternatives.learner import learner_like
from fairgate.alternatives.measures import Measures, groupings_to_mend
from fairgate.alternatives.recipes import Recipe, methods_not_asked, recipes_for
from fairgate.alternatives.record import RETRAINED, Attempt
from fairgate.alternatives.result import Search
from fairgate.alternatives.shortlist import shortlist
from fairgate.alternatives.splitting import Split, inputs_of, read_split
from fairgate.alternatives.training import Training
from fairgate.alternatives.trials import Ground, Judged
from fairgate.errors import DataError, FairgateError, ModelError
from fairgate.evidence.provenance import versions
from fairgate.policy.loading import PolicySource
from fairgate.policy.model import ModelSpec
from fairgate.progress import showing_progress, step
from fairgate.registry import installed

_AS_GATED = ("name", "confidence", "policy", "data", "model", "seed", "git_commit")


def search(
    policy: PolicySource,
    train: object,
    *,
    data: str | PathLike[str] | None = None,
    model: object = None,
    by: Iterable[str | Iterable[str]] | None = None,
    inputs: Sequence[str] | None = None,
    methods: Sequence[str] | None = None,
    allow_direct: bool = False,
    most_shortlisted: int = 12,
    trust_model: bool = False,
) -> Search:
    """Look for a model about as good with less disparity. Nothing is written until `Search.save`.

    Args:
        policy: The path of a YAML policy, or the same content as a mapping.
        train: A path or a live table, none of whose rows are in the policy's data.
        data: A path, in place of the policy's `data`.
        model: A path, a URI or a live model, in place of the policy's `model`.
        by: Attributes, or lists of them for intersections. Default: those that block.
        inputs: The columns to train on. Default: the gated model's. Protected ones are left out,
            unless the policy permits them.
        methods: Default: all that suit.
        allow_direct: Also run methods whose decisions read a protected attribute.
        most_shortlisted: How many candidates may be measured on the policy's data.
        trust_model: Allow a gated model whose file can run code.
    """
    if most_shortlisted < 1:
        raise FairgateError(f"--shortlist is {most_shortlisted}. Give 1 or more.")
    if not isinstance(data, str | PathLike | None):
        raise FairgateError("`data` must be a path, for the saved policies to name. Save it first.")
    skipped = methods_not_asked(methods, allow_direct=allow_direct)
    with showing_progress():
        step("gating the model")
        path = None if data is None else Path(data)
        incumbent = gate_incumbent(policy, path, model, trust_model=trust_model)
        groupings = groupings_to_mend(incumbent, by)
        step("reading the training data")
        names = inputs_of(incumbent, inputs)
        split = read_split(
            incumbent, Path(train) if isinstance(train, str | PathLike) else train, names
        )
        withheld = withheld_inputs(incumbent.loaded, split.held_out, names)
        names = [name for name in names if name not in withheld]
        learner = learner_like(incumbent.model, names, split.whole, incumbent.loaded.policy)
        part = Training.of(
            incumbent.loaded, split.fitting, learner, groupings, incumbent.approval_rate
        )
        recipes, skipped = recipes_for(part, skipped)
        measures = Measures.of(incumbent, groupings)
        trying, final = _grounds(incumbent, split, part, measures)
        attempts = _try_all(recipes, part, trying)
        trials = {name: each.shortlisting for name, each in attempts.items() if each.shortlisting}
        direct = [name for name, each in attempts.items() if each.needs_attribute]
        chosen = [RETRAINED, *shortlist(trials, list(measures.metrics), most_shortlisted, direct)]
        standing = final.judge_incumbent()
        shortlisted = [each for each in recipes if each.name in chosen]
        saved = _measure(shortlisted, part.on(split.whole), final.against(standing), attempts)
    return Search(
        **{key: getattr(incumbent.result, key) for key in _AS_GATED},
        created=datetime.now(UTC).replace(microsecond=0),
        by=[list(each) for each in groupings],
        measures=measures.metrics,
        incumbent=standing.trial,
        attempts=list(attempts.values()),
        methods={each.method.name: each.method.summary for each in recipes if each.method},
        skipped=skipped,
        withheld_inputs=withheld,
        learner=learner.parameters(names),
        is_incumbents_learner=learner.is_own,
        training=split.record,
        versions=versions(installed()),
    ).holding(incumbent, saved)


def _grounds(
    incumbent: Incumbent, split: Split, training: Training, measures: Measures
) -> list[Ground]:
    # A candidate knows no rare label, and so meets more that are new to it than the model does.
    allowed = (incumbent.loaded.policy.model or ModelSpec()).max_unseen
    allowed = min(round(allowed + 2 * training.share_with_rare_labels, 3), 1)
    return [
        Ground(incumbent, book, file, training.learner.loss, measures, allowed)
        for book, file in ((split.shortlisting, None), (split.held_out, incumbent.data))
    ]


def _try_all(recipes: list[Recipe], training: Training, ground: Ground) -> dict[str, Attempt]:
    attempts = {}
    for at, recipe in enumerate(recipes, 1):
        step(f"training {recipe.name}, {at} of {len(recipes)}")
        attempt, judged = _attempt(recipe, training, ground)
        attempts[recipe.name] = attempt.model_copy(update={"shortlisting": judged and judged.trial})
        if judged and not recipe.method:
            ground = ground.against(judged)
    return attempts


def _measure(
    recipes: list[Recipe], training: Training, ground: Ground, attempts: dict[str, Attempt]
) -> dict[str, Judged]:
    """Adds each one's final trial to `attempts`."""
    saved = {}
    for at, recipe in enumerate(recipes, 1):
        step(f"measuring {recipe.name} on the policy's data, {at} of {len(recipes)}")
        attempt, judged = _attempt(recipe, training, ground)
        trials = {
            "shortlisting": attempts[recipe.name].shortlisting,
            "final": judged and judged.trial,
        }
        attempts[recipe.name] = attempt.model_copy(update=trials)
        if judged and judged.result is not None:
            ground.incumbent.require_same_data(judged.result.data.sha256)
            saved[recipe.name] = judged
    return saved


def _attempt(recipe: Recipe, training: Training, ground: Ground) -> tuple[Attempt, Judged | None]:
    """A strong remedy can spoil a model past judging. That is recorded, and the search goes on."""
    candidate = recipe.fit(training)
    attempt = recipe.attempt(training, candidate)
    try:
        return attempt, ground.judge(recipe.name, candidate)
    except (DataError, ModelError) as error:
        if not recipe.method:
            raise
        # Every message begins with its place, which may be a local path.
        refusal = str(error).split("\n")[0].split(": ", 1)[-1]
        return attempt.model_copy(update={"refusal": refusal}), None

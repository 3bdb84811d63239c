"""`fairgate promote`. Setting the alias is its last act, so any failure leaves the alias alone."""

import re
import sys
from argparse import Namespace

from fairgate.cli.verification import NOT_VERIFIED, describe, say
from fairgate.engine import check
from fairgate.errors import FairgateError
from fairgate.evidence.bundle import NotIntactError, refuse_taken
from fairgate.evidence.diff import diff_bundles
from fairgate.evidence.keys import private_key
from fairgate.evidence.verifying import IntactBundle, public_keys, verify_bundle
from fairgate.judge.verdicts import Verdict
from fairgate.models.model import Download
from fairgate.policy.loading import LoadedPolicy, load_policy
from fairgate.registry import installed
from fairgate.report.diff import diff_lines
from fairgate.report.text import render_text

from . import validity
from .artefacts import download
from .connection import connected
from .options import BUNDLE_DAYS
from .records import Decision, latest_decision, store
from .versions import Version, aliases_of, resolve

_ALIAS = re.compile(r"(?!(latest|v\d+)$)[\w-]{1,255}", re.ASCII | re.IGNORECASE)


def promote(options: Namespace) -> int:
    _refuse_misuse(options)
    loaded = load_policy(options.policy, installed().metrics)
    validity.require_model_judged(loaded)
    version, alias = resolve(options.uri), options.alias
    holder = aliases_of(version.name).get(alias)
    to_match = _evidence_of(holder, options) if holder and options.no_regression else None
    model = download(version.uri)
    refusal = f"NOT PROMOTED  {version.uri} was not given the alias {alias}"
    try:
        bundle = _accept(options, loaded, model) if options.bundle else _run(options, loaded, model)
    except NotIntactError as error:
        faults = (f"  {fault}" for fault in str(error).split("\n"))
        say([f"{refusal}: the bundle does not count.", *faults])
        return NOT_VERIFIED
    verdict = Verdict(bundle.result().verdict)
    code, reason = verdict.exit_code, f"the verdict is {verdict}"
    if not code and to_match:
        diff = diff_bundles(to_match, bundle, installed().metrics)
        if diff.regressed:
            say(["", *diff_lines(diff)])
            code, reason = Verdict.FAIL.exit_code, "it is a regression from the alias's holder"
    stored = store(Decision(bundle, cleared=not code), version, alias, options.experiment)
    print(f"Stored: {stored}", file=sys.stderr)
    if code:
        say(["", f"{refusal}: {reason}."])
        return code
    # A failure to write the report must come before the alias moves, not after.
    sys.stdout.flush()
    _move(alias, holder, version, model)
    before = f", which version {holder.number} had" if holder and holder != version else ""
    say(["", f"PROMOTED  {version.uri} has the alias {alias}{before}."])
    return 0


def _refuse_misuse(options: Namespace) -> None:
    if not _ALIAS.fullmatch(options.alias):
        raise FairgateError(
            f"{options.alias!r} cannot be an alias. Use letters, digits, `_` and `-`; MLflow "
            "reserves `latest` and `v<number>`."
        )
    if options.bundle and not options.keys:
        raise FairgateError("anyone can write a bundle. Pass --key with its signer's public key.")
    if options.bundle and (options.out or options.sign is not None):
        raise FairgateError("with --bundle nothing is run or written. Leave out --out and --sign.")
    if not options.bundle and options.max_age:
        raise FairgateError("--max-age applies only to --bundle. Add that, or leave it out.")
    if options.keys and not (options.bundle or options.no_regression):
        raise FairgateError("--key is for --bundle and --no-regression. To sign, pass --sign.")
    if options.out:
        refuse_taken(options.out)


def _evidence_of(holder: Version, options: Namespace) -> IntactBundle:
    """That on which it was promoted, so that a refused run cannot lower the bar for the next."""
    keys = public_keys(options.keys)
    decision = latest_decision(holder, options.alias, options.experiment, keys, cleared_only=True)
    if decision is None:
        raise FairgateError(
            f"{holder.uri}: it has the alias {options.alias}, but no evidence to compare with. "
            "Promote it, or its successor, without --no-regression."
        )
    return decision.bundle


def _run(options: Namespace, loaded: LoadedPolicy, model: Download) -> IntactBundle:
    key = None if options.sign is None else private_key(options.sign)
    result = check(options.policy, data=options.data, model=model, trust_model=options.trust_model)
    folder = result.save(options.out, sign=key)
    print(render_text(result), end="", flush=True)
    print(f"Evidence: {folder / 'report.html'}", file=sys.stderr)
    bundle = verify_bundle(folder)
    # The run read the policy again, after it was found to judge the model.
    _require_none(*validity.policy_faults(bundle, loaded))
    return bundle


def _accept(options: Namespace, loaded: LoadedPolicy, model: Download) -> IntactBundle:
    bundle = verify_bundle(options.bundle, options.keys)
    _require_none(
        *validity.model_faults(bundle, model.sha256),
        *validity.policy_faults(bundle, loaded),
        *validity.data_faults(bundle, loaded, options.data),
        *validity.time_faults(bundle, options.max_age or BUNDLE_DAYS),
    )
    say([f"INTACT  {options.bundle}, on this model, policy and data", *describe(bundle)])
    return bundle


def _require_none(*faults: str) -> None:
    if faults:
        raise NotIntactError("\n".join(faults))


def _move(alias: str, holder: Version | None, version: Version, gated: Download) -> None:
    """MLflow has no conditional write, so what the decision rested on is looked at once more."""
    if download(version.uri).sha256 != gated.sha256:
        raise FairgateError(
            f"{version.uri}: its files changed while it was being gated, so the alias was not "
            "set. Find out what wrote to them, and promote it again."
        )
    if aliases_of(version.name).get(alias) != holder:
        raise FairgateError(
            f"{version.uri}: the alias {alias} was moved while this version was being gated, and "
            "has been left there. Promote it again."
        )
    with connected(version.uri, f"set the alias {alias}") as client:
        client.set_registered_model_alias(version.name, alias, str(version.number))

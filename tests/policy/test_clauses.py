import re
import shutil
from datetime import date
from hashlib import sha256

import pytest

import fairgate
from fairgate.policy.catalogues import SHIPPED, Catalogues, built_in_frameworks
from fairgate.report.html import render_html
from tests.books import FOUR_FIFTHS, approvals, gate, write_gate
from tests.policy.test_waivers import DAY, WAIVER

EQUAL = {"male": (600, 1000), "female": (600, 1000)}
UNSURE = {"male": (600, 1000), "female": (490, 1000)}
MEASURED, DOCUMENTED, BOTH = "eu-ai-act/art-9-6", "eu-ai-act/art-14-4", "eu-ai-act/art-27-1"
MAPPED = FOUR_FIFTHS | {"maps_to": [MEASURED, DOCUMENTED, BOTH]}
HOUSE = """title: House rules
version: 3
date: 2026-11-01
scope: Retail models.
clauses:
  "4.1": {citation: Rule 4.1, asks: Approvals are compared., measurement: approval rates}
  "4.2": {citation: Rule 4.2, asks: A validator reports., document: the report}
"""


def statuses(result, *names):
    found = {each.id: each.status for framework in result.frameworks for each in framework.clauses}
    return tuple(found[name] for name in names)


def attestation(clause, **more):
    return {"clause": clause, "document": "paper.pdf", "by": "DPO", "date": "2026-12-01"} | more


@pytest.fixture
def run(tmp_path):
    (tmp_path / "paper.pdf").write_text("An assessment.")

    def run(groups=None, check=FOUR_FIFTHS, **sections):
        return fairgate.check(write_gate(tmp_path, approvals(groups), check, **sections), as_of=DAY)

    return run


@pytest.mark.parametrize(
    ("groups", "sections", "expected"),
    [
        (EQUAL, {}, ("supported", "open", "supported")),
        (None, {}, ("breached",) * 3),
        (None, {"waivers": [WAIVER]}, ("waived",) * 3),
        (UNSURE, {}, ("open",) * 3),
        (UNSURE, {"statistics": {"when_uncertain": "warn"}}, ("open",) * 3),
    ],
)
def test_a_clause_follows_its_checks(run, groups, sections, expected):
    assert statuses(run(groups, MAPPED, **sections), MEASURED, DOCUMENTED, BOTH) == expected


def test_a_check_that_does_not_gate_supports_nothing_but_can_cast_doubt(run):
    shown, lenient = MAPPED | {"report_only": "why"}, FOUR_FIFTHS | {"min": 0.1}
    assert statuses(run(EQUAL, checks={"a": shown, "b": lenient}), MEASURED) == ("open",)
    assert statuses(run(checks={"a": shown, "b": MAPPED | lenient}), MEASURED) == ("open",)


def test_a_clause_with_no_evidence_is_open(run):
    result = run(EQUAL, frameworks=["gdpr"])
    assert (result.verdict, result.clause_counts) == ("pass", {"open": 5})
    assert "Clauses: 5 open." in str(result)


def test_a_document_answers_only_what_a_document_can_and_hides_no_breach(run):
    attested = [attestation(clause) for clause in (MEASURED, DOCUMENTED, BOTH)]
    result = run(EQUAL, attestations=attested)
    assert statuses(result, MEASURED, DOCUMENTED, BOTH) == ("open", "attested", "attested")
    assert result.attestations[0].sha256 == sha256(b"An assessment.").hexdigest()
    assert statuses(run(None, MAPPED, attestations=attested), BOTH) == ("breached",)


@pytest.mark.parametrize(("document", "state"), [("paper.pdf", "changed"), ("no.pdf", "missing")])
def test_a_digest_without_its_document_attests_nothing(run, document, state):
    result = run(EQUAL, attestations=[attestation(DOCUMENTED, document=document, sha256="a" * 64)])
    assert (statuses(result, DOCUMENTED), result.attestations[0].state) == (("open",), state)
    assert "not counted" in str(result)
    assert "does not count" in render_html(result)


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"frameworks": "gdrp"}, "Did you mean 'gdpr'?"),
        ({"frameworks": "no.yaml"}, "cannot read the catalogue"),
        ({"frameworks": "gdpr.yaml"}, "cannot be named 'gdpr'"),
        ({"frameworks": "bad.yaml"}, "bad.yaml:7: 4.2: nothing can answer it"),
        ({"frameworks": "link.yaml"}, "link.yaml:7: 'link' takes an http or https address"),
        ({"check": FOUR_FIFTHS | {"maps_to": "art-9-8"}}, "Write framework/clause"),
        ({"check": FOUR_FIFTHS | {"maps_to": "eu-ai-act/art-10-5"}}, "has no clause 'art-10-5'"),
        ({"attestations": [attestation(BOTH, document="no.pdf")]}, "no.pdf is missing"),
        ({"attestations": [attestation(BOTH, document=".")]}, "is missing, empty or unreadable"),
        ({"attestations": [attestation(BOTH, date="2027-02-01")]}, "after 2027-01-31"),
    ],
)
def test_a_mistake_about_a_clause(run, tmp_path, sections, message):
    (tmp_path / "gdpr.yaml").write_text(HOUSE)
    (tmp_path / "bad.yaml").write_text(HOUSE.replace(", document: the report", ""))
    (tmp_path / "link.yaml").write_text(HOUSE.replace("report}", "report, link: 'javascript:x'}"))
    with pytest.raises(fairgate.PolicyError) as refusal:
        run(**sections)
    (found,) = str(refusal.value).splitlines()
    assert message in found


def test_the_bundles_policy_needs_no_other_file(tmp_path):
    firm = tmp_path / "firm"
    (firm / "standards").mkdir(parents=True)
    (firm / "standards/house.yaml").write_text(HOUSE)
    (firm / "standards/paper.pdf").write_text("A report.")
    write_gate(
        firm / "standards",
        check=FOUR_FIFTHS | {"maps_to": "house/4.1", "pairs": True},
        frameworks="house.yaml",
        attestations=[attestation("house/4.2")],
    )
    path = write_gate(firm, extends="standards/policy.yaml", frameworks="gdpr", waivers=[WAIVER])
    first = fairgate.check(path, as_of=DAY)
    assert statuses(first, "house/4.1", "house/4.2") == ("waived", "attested")
    assert [source.file for source in first.policy.sources] == ["policy.yaml", "house.yaml"]
    bundle = first.save(tmp_path / "bundle")
    shutil.rmtree(firm)

    again = fairgate.check(bundle / "policy.yaml", data=approvals(), as_of=first.as_of)
    assert again.checks == first.checks
    assert statuses(again, "house/4.1", "house/4.2") == ("waived", "open")
    later = fairgate.check(bundle / "policy.yaml", data=approvals(), as_of=date(2027, 7, 1))
    assert later.verdict == "fail"


@pytest.mark.parametrize("name", built_in_frameworks())
def test_explain_knows_every_clause(command, name):
    listing = command("explain", name).out
    for key, clause in Catalogues({})[name].clauses.items():
        assert key in listing
        assert clause.citation in " ".join(command("explain", f"{name}/{key}").out.split())


def test_explain_suggests_a_clause_and_reads_a_firms_own(command, tmp_path):
    assert "Did you mean 'art-9-8'?" in command("explain", "eu-ai-act/art9-8").err
    (tmp_path / "house.yaml").write_text(HOUSE)
    path = write_gate(tmp_path, frameworks="house.yaml")
    assert "A validator reports." in command("explain", "house/4.2", "--policy", path).out


def test_no_catalogue_cites_what_is_repealed_withdrawn_or_untraceable():
    gone = r"10\(5\)|EP25|Dear CEO|PS22/3|s\.14|para 22|SR 11-7|CFPB Circular|2A\.3\.4|Art 44"
    catalogues = [Catalogues({})[name] for name in built_in_frameworks()]
    citations = [clause.citation for each in catalogues for clause in each.clauses.values()]
    assert len(catalogues) == len(list(SHIPPED.glob("frameworks/*"))) == 8
    assert [citation for citation in citations if re.search(gone, citation)] == []


def test_without_frameworks_only_the_clauses_that_are_named_are_reported():
    assert gate(approvals(), MAPPED).clause_counts == {"breached": 3}
    assert gate(approvals()).frameworks == []

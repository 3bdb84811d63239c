"""`result.json`."""

from fairgate.evidence.record import Evidence


def render_json(evidence: Evidence) -> str:
    return evidence.model_dump_json(indent=2, ensure_ascii=True) + "\n"

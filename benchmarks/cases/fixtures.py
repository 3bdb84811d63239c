"""What the commands work on: keys, bundles, archives, repositories and a model registry."""

import json
import shutil
import subprocess
from datetime import timedelta
from hashlib import sha256
from pathlib import Path

from benchmarks import models
from benchmarks.cases.gate import GATE
from benchmarks.processes import FAIRGATE, Job
from benchmarks.workspace import CREDIT_EXAMPLE, Workspace
from fairgate.archive.ledger import LEDGER, Entry, Line, Listing
from fairgate.evidence.bundle import CHECKSUMS, RESULT, checksums, digests, read_bundle
from fairgate.evidence.stored import Run

MODEL_URI = "models:/applicants/1"
_ARCHIVED_MODELS = 10


def key(space: Workspace, name: str = "gate") -> Path:
    return space.temporary(f"{name}.key", lambda path: Job((FAIRGATE, "keygen", path)).run())


def bundle(space: Workspace, rows: int, name: str = "bundle") -> Path:
    def write(path: Path) -> None:
        GATE.command(space, rows, "--sign", key(space), "--out", path).run()

    return space.temporary(f"{name}-{rows}", write)


def archive(space: Workspace, size: int) -> Path:
    """What `size` adds would leave, without waiting for the disk after each file."""

    def write(folder: Path) -> None:
        template = read_bundle(space.temporary("example", write_example_bundle))
        result, run = json.loads(template[RESULT]), Run.model_validate_json(template[RESULT])
        lines, previous = [], None
        for number in range(1, size + 1):
            name = f"model-{number % _ARCHIVED_MODELS}"
            created = run.created + timedelta(hours=number)
            content = json.dumps(result | {"name": name, "created": created.isoformat()}).encode()
            files = template | {RESULT: content}
            files[CHECKSUMS] = checksums(digests(files))
            line = Line(
                format=1,
                number=number,
                previous=previous,
                added=created,
                bundle=sha256(files[CHECKSUMS]).hexdigest(),
                sign_offs=(),
                run=Listing.of(Run.model_validate_json(content)),
            )
            lines.append(line.model_dump_json().encode())
            previous = sha256(lines[-1]).hexdigest()
            (entry := Entry(line, previous).bundle_folder(folder)).mkdir(parents=True)
            for file, text in files.items():
                (entry / file).write_bytes(text)
        (folder / LEDGER).write_bytes(b"\n".join(lines) + b"\n")

    return space.temporary(f"archive-{size}", write)


def write_example_bundle(path: Path) -> None:
    """Named for its folder, so that an archive takes it as new."""
    import fairgate

    result = fairgate.check(CREDIT_EXAMPLE / "policy.yaml")
    result.model_copy(update={"name": path.parent.name}).save(path)


def repository(space: Workspace, policies: int, other_files: int) -> Path:
    def write(folder: Path) -> None:
        for number in range(policies):
            (model := folder / f"model-{number}").mkdir(parents=True)
            for name in ("policy.yaml", "holdout.parquet", "model.txt"):
                shutil.copy(CREDIT_EXAMPLE / name, model)
        for number in range(other_files):
            (folder / f"{number}.{'py' if number % 10 else 'yaml'}").write_text(f"n: {number}\n")
        git = ["git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
        for step in (["init"], ["add", "."], ["commit", "--message=Start"]):
            subprocess.run(
                [*git, "-c", "gc.auto=0", *step], cwd=folder, check=True, capture_output=True
            )

    return space.cached(f"repository-{policies}", write)


def registry(space: Workspace) -> dict[str, str]:
    """The environment that names a local MLflow store, which holds `MODEL_URI`."""
    uri = f"sqlite:///{space.scratch}/mlflow/mlflow.db"

    def write(folder: Path) -> None:
        import lightgbm
        import mlflow

        folder.mkdir()
        booster = lightgbm.Booster(model_file=models.LIGHTGBM.path(space))
        mlflow.lightgbm.save_model(booster, folder / "model", pip_requirements=[])
        client = mlflow.MlflowClient(uri, uri)
        client.create_experiment("fairgate", artifact_location=str(folder / "evidence"))
        client.create_registered_model("applicants")
        client.create_model_version("applicants", str(folder / "model"))

    space.temporary("mlflow", write)
    return {"MLFLOW_TRACKING_URI": uri, "MLFLOW_REGISTRY_URI": uri}

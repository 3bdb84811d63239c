"""Reads a policy's file, and the files that it extends or takes catalogues from."""

from dataclasses import dataclass, field
from hashlib import sha256
from os.path import realpath
from pathlib import Path

from fairgate.errors import PolicyError, suggest
from fairgate.policy.catalogues import SHIPPED
from fairgate.policy.document import MAX_BYTES, MAX_DEPTH, Document, read_document

BASELINE_PREFIX = "fairgate:"
_MOST_FILES = 100


@dataclass(frozen=True)
class SourceFile:
    name: str
    """Without its folder, or such as `fairgate:credit`."""
    path: Path
    sha256: str


@dataclass(eq=False)
class Layer:
    """One file's own content."""

    document: Document
    folder: Path
    """What its paths are relative to, as seen from the folder of the policy that runs."""
    is_baseline: bool = False
    ancestors: list["Layer"] = field(default_factory=list)
    """Each once, after whatever it extends."""
    catalogues: dict[str, Document] = field(default_factory=dict)


def baselines() -> dict[str, Path]:
    return {BASELINE_PREFIX + path.stem: path for path in sorted(SHIPPED.glob("*.yaml"))}


def read_source(path: Path, place: str = "", kind: str = "policy") -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        message = f"{place}{path}: cannot read the {kind}: {error.strerror}. Check the path."
        raise PolicyError(message) from error


def is_catalogue_path(framework: object) -> bool:
    return isinstance(framework, str) and framework.lower().endswith((".yaml", ".yml"))


class Disk:
    """Where a policy's files are read from."""

    def read(self, path: Path, place: str = "", kind: str = "policy") -> bytes:
        return read_source(path, place, kind)

    def identity(self, path: Path) -> str:
        """The same for any two paths to one file."""
        return realpath(path)


class LayerReader:
    """Reads each file once, however many others name it."""

    def __init__(self, path: Path, source: bytes, disk: Disk | None = None) -> None:
        self._disk = disk or Disk()
        self.files: list[SourceFile] = []
        self.documents: list[Document] = []
        self._folder = path.parent
        self._layers: dict[str, Layer] = {}
        self._reading: list[str] = []
        self.top = self._read(path, source, Path())

    def _read(self, path: Path, source: bytes, folder: Path, baseline: str = "") -> Layer:
        layer = Layer(self._document(path, source, baseline), folder, bool(baseline))
        self._reading.append(self._disk.identity(path))
        for place, name in _entries(layer.document, "extends"):
            parent = self._parent(name, layer, place)
            layer.ancestors = list(dict.fromkeys([*layer.ancestors, *parent.ancestors, parent]))
        self._layers[self._reading.pop()] = layer
        for place, name in _entries(layer.document, "frameworks"):
            if is_catalogue_path(name):
                self._add_catalogue(self._folder / folder / name, layer, place)
        return layer

    def _parent(self, name: str, child: Layer, place: str) -> Layer:
        baseline = name if name.startswith(BASELINE_PREFIX) else ""
        if baseline and name not in baselines():
            raise PolicyError(f"{place}unknown baseline {name!r}. {suggest(name, baselines())}")
        path = baselines()[name] if baseline else self._folder / child.folder / name
        if BASELINE_PREFIX + name in baselines() and not path.is_file():
            raise PolicyError(f"{place}no such file. Did you mean '{BASELINE_PREFIX}{name}'?")
        if (key := self._disk.identity(path)) in self._reading:
            raise PolicyError(f"{place}{name} extends this file in turn. Break the circle.")
        if len(self._reading) > MAX_DEPTH:
            raise PolicyError(f"{place}extended more than {MAX_DEPTH} deep. Merge some files.")
        disk = Disk() if baseline else self._disk
        return self._layers.get(key) or self._read(
            path, disk.read(path, place), (child.folder / name).parent, baseline
        )

    def _add_catalogue(self, path: Path, layer: Layer, place: str) -> None:
        if path.stem in layer.catalogues:
            raise PolicyError(f"{place}two catalogues are named {path.stem!r}. Rename one file.")
        source = self._disk.read(path, place, "catalogue")
        layer.catalogues[path.stem] = self._document(path, source)

    def _document(self, path: Path, source: bytes, baseline: str = "") -> Document:
        if len(self.files) == _MOST_FILES:
            raise PolicyError(f"{path}: a policy may draw on {_MOST_FILES} files. Merge some.")
        self.files.append(SourceFile(baseline or path.name, path, sha256(source).hexdigest()))
        self.documents.append(read_document(source, baseline or str(path)))
        return self.documents[-1]


def _entries(document: Document, key: str) -> list[tuple[str, str]]:
    """The names under a key, each after its place. The rest cannot be checked without them."""
    written = document.content.get(key, [])
    names = written if isinstance(written, list) else [written]
    if not all(isinstance(name, str) and name.isprintable() for name in names):
        raise PolicyError(f"{document.place(key)}: {key!r} takes a name, a path or a list of them.")
    return [(f"{document.place(key, index)}: ", name) for index, name in enumerate(names)]

"""Files that hold a live model: skops archives, pickles and Python modules."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from importlib import invalidate_caches
from importlib.util import find_spec, module_from_spec
from io import BytesIO
from operator import attrgetter
from pathlib import Path

from fairgate.errors import ModelError
from fairgate.models.failures import refusing_unloadable
from fairgate.models.model import Container
from fairgate.policy.model import ModelSpec


def open_skops(path: Path, _: ModelSpec) -> Container:
    import skops.io

    content = path.read_bytes()
    with refusing_unloadable(str(path)):
        untrusted = skops.io.get_untrusted_types(data=content)
    digest = sha256(content).hexdigest()
    return Container(digest, lambda: skops.io.loads(content, trusted=untrusted), untrusted)


def open_pickle(path: Path, _: ModelSpec) -> Container:
    """joblib reads plain pickles as well as its own."""
    import joblib

    content = path.read_bytes()

    def unpack() -> object:
        with _importing_from(path.parent):
            return joblib.load(BytesIO(content))

    return Container(sha256(content).hexdigest(), unpack)


def open_module(path: Path, _: ModelSpec) -> Container:
    """`path` ends in `module:name`. The module is in that folder, or else installed."""
    module, attribute = path.name.split(":", 1)
    module = module.removesuffix(".py")
    with refusing_unloadable(str(path)), _importing_from(path.parent, afresh=module):
        found = find_spec(module)
        if not (found and found.origin):
            raise ModelError(
                f"{path}: there is no module {module!r}, in that folder or installed. Check the "
                "name."
            )
        content = Path(found.origin).read_bytes()
        # The bytes that are hashed are the ones that run, whatever is cached beside them.
        fresh = sys.modules[module] = module_from_spec(found)
        exec(compile(content, found.origin, "exec"), vars(fresh))
    return Container(sha256(content).hexdigest(), lambda: attrgetter(attribute)(fresh))


@contextmanager
def _importing_from(folder: Path, afresh: str | None = None) -> Iterator[None]:
    """The folder's modules are forgotten afterwards, as the next model's may share their names."""
    folder = folder.resolve()
    before = dict(sys.modules)
    if afresh:
        sys.modules.pop(afresh, None)
    sys.path.insert(0, str(folder))
    invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        for name in sys.modules.keys() - before.keys():
            top = folder / name.partition(".")[0]
            file = Path(getattr(sys.modules[name], "__file__", None) or top)
            if top.with_suffix(".py") == file or (top.is_dir() and file.is_relative_to(top)):
                del sys.modules[name]
        if afresh:
            sys.modules.pop(afresh, None)
        if afresh in before:
            sys.modules[afresh] = before[afresh]

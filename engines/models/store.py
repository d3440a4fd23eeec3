"""The shipped models, the user's own, and which of them are in use."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from ganscope.engines.files import user_folder, write_whole
from ganscope.engines.models.card import FUSION, ModelKind
from ganscope.engines.models.file import Model, read_model, write_model
from ganscope.engines.outputs import writing_output
from ganscope.engines.problems import Problem
from ganscope.engines.registry import ENGINES
from ganscope.resources import RESOURCES

SUFFIX = ".safetensors"


def kinds() -> tuple[ModelKind, ...]:
    return (*ENGINES, FUSION)


def shipped_path(kind: ModelKind) -> Path:
    return ENGINES[kind].shipped_model if kind in ENGINES else RESOURCES / "models" / f"{kind}{SUFFIX}"


def is_shipped(model: Model) -> bool:
    return model.path == shipped_path(model.card.kind)


def status_of(model: Model) -> str:
    statuses = {"in use": model.path in paths_in_use().values(), "shipped": is_shipped(model)}
    return ", ".join(status for status, holds in statuses.items() if holds)


def list_models() -> tuple[list[Model], list[str]]:
    """Every readable model, and what is wrong with each other file."""
    models, problems = [], []
    for path in [*map(shipped_path, kinds()), *sorted(user_folder("models").glob(f"*{SUFFIX}"))]:
        try:
            models.append(read_model(path))
        except Problem as problem:
            problems.append(str(problem))
    return models, problems


def find_model(name: str) -> Model:
    """By file, name or the start of its SHA-256."""
    if Path(name).is_file():
        return read_model(Path(name))
    models = list_models()[0]
    matches = [model for model in models if model.card.name == name] or [
        model for model in models if len(name) >= 6 and model.sha256.startswith(name)
    ]
    if len(matches) != 1:
        cause = "Several models are called" if matches else "There is no model"
        raise Problem(f"{cause} {name!r}. `ganscope models list` gives each one's name and hash.")
    return matches[0]


def models_in_use(overrides: Iterable[Path] = ()) -> dict[ModelKind, Model]:
    """One model of each kind: the one given, or else the one chosen, or else the shipped one."""
    models: dict[ModelKind, Model] = {}
    for model in map(read_model, overrides):
        if model.card.kind not in kinds():
            raise Problem(f"{model.path} is a model for the engine {model.card.kind!r}, which this GANscope lacks.")
        if models.setdefault(model.card.kind, model) != model:
            raise Problem(f"Two {model.card.kind} models were given, and a scan uses one of each kind.")
    return {kind: models.get(kind) or read_model(path) for kind, path in paths_in_use().items()}


def paths_in_use() -> dict[ModelKind, Path]:
    choices = _choices()
    return {kind: user_folder("models") / choices[kind] if kind in choices else shipped_path(kind) for kind in kinds()}


def import_model(path: Path) -> Model:
    """Copy a model into the store. Its hash is part of its file name, so no import overwrites another model."""
    model = read_model(path)
    if known := next((other for other in list_models()[0] if other.sha256 == model.sha256), None):
        return known
    stem = re.sub(r"[^\w-]+", "-", model.card.name)[:40]
    target = user_folder("models") / f"{stem}-{model.sha256[:12]}{SUFFIX}"
    write_whole(target, path.read_bytes())
    return read_model(target)


def rename_model(model: Model, name: str) -> Model:
    """Only for a model that no case has used yet: the name is part of the file, so its hash changes."""
    if name == model.card.name:
        return model
    renamed = write_model(model.path.with_suffix(".renamed"), replace(model.card, name=name), model.arrays())
    stored = import_model(renamed.path)
    renamed.path.unlink()
    delete_model(model)
    return stored


def export_model(model: Model, target: Path) -> None:
    with writing_output(target, "model", [model.path]) as partial:
        partial.write_bytes(model.path.read_bytes())


def choose_model(model: Model) -> None:
    stored = import_model(model.path)
    choices = {kind: name for kind, name in _choices().items() if kind != stored.card.kind}
    _save_choices(choices if is_shipped(stored) else choices | {stored.card.kind: stored.path.name})


def delete_model(model: Model) -> None:
    if model.path.parent != user_folder("models"):
        raise Problem("Only models that you trained or imported can be deleted.")
    _save_choices({kind: name for kind, name in _choices().items() if name != model.path.name})
    model.path.unlink()


def restore_shipped() -> None:
    _save_choices({})


def _choices() -> dict[str, str]:
    path = user_folder("models") / "chosen.json"
    return json.loads(path.read_bytes()) if path.exists() else {}


def _save_choices(choices: dict[str, str]) -> None:
    write_whole(user_folder("models") / "chosen.json", json.dumps(choices).encode())

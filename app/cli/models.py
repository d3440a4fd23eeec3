"""`ganscope models`"""

import argparse
import sys
from pathlib import Path

from ganscope.app.cli.options import file_ending, positive
from ganscope.app.cli.terminal import print_card
from ganscope.engines.files import displayable
from ganscope.engines.models import store as model_store
from ganscope.engines.models.downloads import DOWNLOADS
from ganscope.engines.outputs import writing_output
from ganscope.engines.registry import ENGINES


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(act=_list)
    actions = parser.add_subparsers(metavar="ACTION")
    commands = {}
    for name, act, text in (
        ("list", _list, "the models and pretrained files, and which are in use"),
        ("show", _show, "a model's card"),
        (
            "choose",
            lambda given: model_store.choose_model(model_store.find_model(given.model)),
            "use a model from now on",
        ),
        ("restore", lambda _: model_store.restore_shipped(), "use the shipped models again"),
        ("import", _import, "copy a model file into the store"),
        (
            "export",
            lambda given: model_store.export_model(model_store.find_model(given.model), given.out),
            "copy a model out",
        ),
        (
            "delete",
            lambda given: model_store.delete_model(model_store.find_model(given.model)),
            "delete one of your models",
        ),
        ("download", _download, "install a pretrained file, from its publisher or from a folder"),
        ("simulate", _simulate, "apply a model's simulator to an image"),
    ):
        commands[name] = actions.add_parser(name, help=text)
        commands[name].set_defaults(act=act)
    for name in ("show", "choose", "export", "delete", "simulate"):
        commands[name].add_argument("model", metavar="MODEL", help="a name, the start of a SHA-256, or a file")
    commands["import"].add_argument("file", type=Path, metavar="FILE")
    commands["export"].add_argument("--out", type=file_ending(model_store.SUFFIX), required=True, metavar="FILE")
    commands["download"].add_argument(
        "name", nargs="?", choices=DOWNLOADS, help="default: all that the models in use need"
    )
    commands["download"].add_argument(
        "--from", dest="source", type=Path, metavar="PATH", help="a folder or file that holds it; no network is used"
    )
    commands["simulate"].add_argument("image", type=Path, metavar="IMAGE")
    commands["simulate"].add_argument(
        "--simulator", type=positive, default=1, metavar="N", help="which of the model's simulators"
    )
    commands["simulate"].add_argument("--out", type=file_ending(".png"), required=True, metavar="FILE")


def run(arguments: argparse.Namespace) -> int:
    arguments.act(arguments)
    return 0


def _list(_: argparse.Namespace) -> None:
    models, problems = model_store.list_models()
    lines: list[tuple[str, ...]] = [
        (model.card.kind, model.sha256, displayable(model.card.name), model_store.status_of(model)) for model in models
    ]
    for file in DOWNLOADS.values():
        lines.append(("pretrained", file.sha256, file.name, "installed" if file.find() else "not installed"))
    for kind, sha256, name, status in lines:
        print(f"{kind:<11}{sha256:<14.12}{name:<24} {status}".rstrip())
    for problem in problems:
        print(problem, file=sys.stderr)


def _show(arguments: argparse.Namespace) -> None:
    print_card(model_store.find_model(arguments.model))


def _import(arguments: argparse.Namespace) -> None:
    print(model_store.import_model(arguments.file).path)


def _download(arguments: argparse.Namespace) -> None:
    models = model_store.models_in_use()
    needed = (name for engine in ENGINES.values() for name in engine.downloads(models[engine.name].card))
    for download in map(DOWNLOADS.__getitem__, [arguments.name] if arguments.name else dict.fromkeys(needed)):
        if arguments.source:
            print(download.install(arguments.source))
        else:
            print(download.find() or download.fetch(progress_bar=sys.stderr.isatty()))


def _simulate(arguments: argparse.Namespace) -> None:
    from ganscope.trainers.simulators.saved import apply_simulator  # Imports torch.

    with writing_output(arguments.out, "picture") as partial:
        apply_simulator(model_store.find_model(arguments.model), arguments.simulator, arguments.image).save(
            partial, "PNG"
        )

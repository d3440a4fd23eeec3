"""`ganscope train`"""

import argparse
import pkgutil
import sys
from functools import partial
from pathlib import Path
from typing import get_args

from ganscope.app.cli.options import add_data, add_device, file_ending, list_of, positive
from ganscope.app.cli.terminal import print_card, with_progress_bar
from ganscope.app.wording import share_text
from ganscope.engines.files import displayable
from ganscope.engines.models.card import GAN, TODAY
from ganscope.engines.models.file import Model, read_model
from ganscope.engines.models.store import SUFFIX
from ganscope.engines.outputs import guard_output
from ganscope.engines.problems import Problem
from ganscope.engines.registry import ENGINES
from ganscope.engines.spectrum.design import Architecture, Band, Input, NetworkDesign
from ganscope.trainers import guided
from ganscope.trainers.backbone.lessons import LEAST_EXAMPLES, LEAST_REALS, Taught
from ganscope.trainers.data.dataset import list_data
from ganscope.trainers.presets import PRESETS, UPSAMPLERS, Recipe, Simulation, preset
from ganscope.trainers.run import UNKNOWN_TERMS, Run


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(hold_out=(), kinds=(), features=None, pairs=0)
    kinds = parser.add_subparsers(required=True, metavar="KIND")
    simulator = kinds.add_parser("simulator", help="AutoGAN simulators and a spectrum detector, from real photos alone")
    simulator.set_defaults(train=_simulator)
    simulator.add_argument("folder", type=Path, metavar="FOLDER")
    simulator.add_argument("--preset", choices=PRESETS, default="quick")
    simulator.add_argument(
        "--upsamplers", type=list_of(UPSAMPLERS), metavar="LIST", help=f"any of {','.join(UPSAMPLERS)}"
    )

    simulator.add_argument(
        "--simulator",
        choices=("autogan", "autoencoder"),
        default="autogan",
        help="autoencoder: imitate today's generators, and add a head to the texture model in use",
    )

    generator = kinds.add_parser(
        "generator", help="one more head for the texture model in use, from a generator's pictures"
    )
    generator.set_defaults(train=_generator)
    generator.add_argument("examples", type=Path, metavar="EXAMPLES", help=f"a folder of {LEAST_EXAMPLES} or more")
    generator.add_argument("reals", type=Path, metavar="REALS", help=f"a folder of {LEAST_REALS} or more real photos")

    spectrum = kinds.add_parser("spectrum", help="a spectrum detector, from real and generated images")
    spectrum.set_defaults(train=_spectrum)
    spectrum.add_argument("--network", choices=get_args(Architecture), default="compact")
    spectrum.add_argument("--input", choices=get_args(Input), help="default: both for compact, spectrum for the others")
    spectrum.add_argument("--band", choices=get_args(Band), default="all", help="read only this third of the spectrum")
    spectrum.add_argument(
        "--steps", type=positive, metavar="N", help="batches to train on (default: by the data's size)"
    )
    spectrum.add_argument(
        "--batch", type=positive, metavar="N", help="tiles a batch (default: 32, or 16 for the paper's)"
    )
    spectrum.add_argument(
        "--simulators", type=positive, metavar="N", help="add the fakes of this many AutoGAN simulators"
    )
    for name, text in (("jpeg", "JPEG"), ("resize", "resize"), ("edits", "everyday-edit")):
        spectrum.add_argument(
            f"--{name}", action=argparse.BooleanOptionalAction, default=True, help=f"{text} augmentation (default: on)"
        )

    landmarks = kinds.add_parser("landmarks", help="the landmark SVM, from real and generated faces")
    landmarks.set_defaults(train=_landmarks)
    landmarks.add_argument("--locator", choices=("dlib", "fan"), default="dlib")

    heads = {
        "backbone": kinds.add_parser("backbone", help="the heads on frozen DINOv2, from real and generated images"),
        "residual": kinds.add_parser("residual", help="the head on the noise's statistics, likewise"),
        "faces": kinds.add_parser("faces", help="the head on frozen DINOv2 that reads faces, likewise"),
    }
    for engine, kind in heads.items():
        kind.set_defaults(train=partial(_heads, engine))
        kind.add_argument(
            "--features", type=Path, metavar="FOLDER", help="keep extracted features here, for other runs"
        )
        kind.add_argument(
            "--pairs",
            type=positive,
            default=0,
            metavar="N",
            help="add up to N photos of each real source beside their reconstructions by the autoencoder",
        )

    fusion = kinds.add_parser("fusion", help="the rules that join engines, and their thresholds")
    fusion.set_defaults(train=_fusion)
    fusion.add_argument("models", type=Path, nargs="+", metavar="MODEL")
    fusion.add_argument(
        "--calibrate-on",
        type=Path,
        metavar="DATA",
        help="fit the rules on these labelled folders (default: on the logits that the models hold)",
    )
    fusion.add_argument(
        "--measure-on",
        type=Path,
        metavar="DATA",
        help="quote error rates measured on this other data; it changes no verdict",
    )

    for kind in (spectrum, landmarks, *heads.values()):
        add_data(kind)
        kind.add_argument(
            "--hold-out",
            type=lambda text: tuple(text.split(",")),
            default=(),
            metavar="LIST",
            help="sources to calibrate on and never train on",
        )
        kind.add_argument(
            "--kinds", type=list_of((GAN, TODAY)), default=(), metavar="LIST", help="train on these kinds of fake only"
        )
    for kind in (simulator, generator, spectrum, landmarks, *heads.values(), fusion):
        kind.add_argument("--out", type=file_ending(SUFFIX), required=True, metavar="FILE")
        kind.add_argument("--name", help="the model's name (default: the file's)")
        kind.add_argument("--seed", type=_seed, default=0, metavar="N")
        kind.add_argument("--terms", default=UNKNOWN_TERMS, metavar="TEXT", help="the data's terms, for the model card")
        kind.add_argument(
            "--keep-checkpoints", action="store_true", help="keep FILE.work, to reuse its finished stages"
        )
        add_device(kind)


def run(arguments: argparse.Namespace) -> int:
    options = ("name", "seed", "device", "hold_out", "kinds", "features", "pairs", "terms", "keep_checkpoints")
    run = Run(arguments.out, arguments.command_line, **{name: getattr(arguments, name) for name in options})
    guard_output(run.out, "model", getattr(arguments, "models", ()))
    model = arguments.train(arguments, run)
    print_card(model)
    return 0


def _seed(text: str) -> int:
    return 0 if text == "0" else positive(text)


# The trainers import torch, so each is imported only when it is called.
def _simulator(arguments: argparse.Namespace, run: Run) -> Model:
    from ganscope.trainers.data.survey import survey_folder
    from ganscope.trainers.spectrum.training import train_spectrum

    survey = with_progress_bar(survey_folder(arguments.folder))
    for line in (*(f"Skipped {name}: {cause}" for name, cause in survey.skipped), *survey.advice):
        print(displayable(line), file=sys.stderr)
    if survey.refusal:
        raise Problem(survey.refusal)
    if arguments.simulator == "autoencoder":
        return _announced(with_progress_bar(guided.autoencoder(survey.usable, run)))
    return with_progress_bar(train_spectrum(survey.usable, preset(arguments.preset, arguments.upsamplers), run))


def _generator(arguments: argparse.Namespace, run: Run) -> Model:
    return _announced(with_progress_bar(guided.teach(arguments.examples, arguments.reals, run)))


def _announced(taught: Taught) -> Model:
    fakes = "Simulated fakes" if taught.simulated else "Examples"
    for name, (before, after, total) in ((fakes, taught.detections), ("Real photos", taught.false_alarms)):
        print(f"{name} accused: {share_text(before, total)} before; {share_text(after, total)} with the new head.")
    return taught.model


def _spectrum(arguments: argparse.Namespace, run: Run) -> Model:
    from ganscope.trainers.spectrum.training import train_spectrum

    compact = arguments.network == "compact"
    design = NetworkDesign(
        arguments.network,
        arguments.input or ("both" if compact and arguments.band == "all" else "spectrum"),
        arguments.band,
    )
    if design.input == "both" and not compact:
        raise Problem("Only the compact network reads both inputs. Choose --input spectrum or pixels.")
    if design.input != "spectrum" and design.band != "all":
        raise Problem("--band needs --input spectrum.")
    samples = list_data(arguments.data)
    steps = arguments.steps or (min(max(2 * len(samples), 200), 6000) if compact else max(10 * len(samples) // 16, 10))
    simulation = arguments.simulators and Simulation(
        arguments.simulators, steps=600, patches=min(1000 * arguments.simulators, 12_000)
    )
    recipe = Recipe(design, steps, simulation, arguments.jpeg, arguments.resize, arguments.edits, batch=arguments.batch)
    return with_progress_bar(train_spectrum(samples, recipe, run))


def _landmarks(arguments: argparse.Namespace, run: Run) -> Model:
    from ganscope.trainers.landmarks.training import train_landmarks

    return with_progress_bar(train_landmarks(list_data(arguments.data), arguments.locator, run))


def _heads(engine: str, arguments: argparse.Namespace, run: Run) -> Model:
    train = pkgutil.resolve_name(ENGINES[engine].trainer or "")
    return with_progress_bar(train(list_data(arguments.data), run))


def _fusion(arguments: argparse.Namespace, run: Run) -> Model:
    from ganscope.trainers.calibration.fusion import train_fusion

    return with_progress_bar(
        train_fusion(list(map(read_model, arguments.models)), run, arguments.calibrate_on, arguments.measure_on)
    )

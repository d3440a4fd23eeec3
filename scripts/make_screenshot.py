"""Takes the README's and the guide's screenshots, of the samples. Without a display it draws off screen."""

import os
import shutil
import tempfile
from pathlib import Path

from PIL import Image

from benchmarks.window import spin_until
from ganscope.app.gui.kit.theme import choose_theme
from ganscope.app.gui.launch import start_application
from ganscope.app.gui.shell.main_window import MainWindow
from ganscope.app.gui.shell.start_page import SAMPLES
from ganscope.engines.files import user_folder

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def make_evidence(folder: Path) -> None:
    """The samples, and what a case would hold beside them: smaller copies and a collage."""
    shutil.copytree(SAMPLES, folder)
    for path in sorted(SAMPLES.glob("*-photo.png")):
        with Image.open(path) as photo:
            photo.reduce(2).save(folder / path.name.replace("photo.png", "reposted.jpg"), quality=80)
    collage = Image.new("RGB", (800, 460), "white")
    for left, name in ((30, "cat-photo.png"), (386, "coffee-simulated.png")):
        with Image.open(SAMPLES / name) as picture:
            collage.paste(picture, (left, (collage.height - picture.height) // 2))
    collage.save(folder / "collage.png")


def take_screenshots(window: MainWindow, folder: Path) -> None:
    window.open_paths([str(folder)])
    workspace, count = window.commands.workspace, len(list(folder.iterdir()))
    rows = workspace.triage.files.rows.values()
    spin_until(lambda: sum(row.complete for row in rows) == count and workspace.together.current, every=100)
    workspace.triage.selection.select(next(row.id for row in rows if row.name == "astronaut-simulated.png"))
    workspace.review.set_finding("generated")
    workspace.triage.grouping.setCurrentText("Nothing")
    workspace.triage.tile_size.setValue(240)
    spin_until(lambda: False, 2)
    window.grab().save(str(IMAGES / "triage.png"))
    choose_theme("Dark")
    inspector = workspace.inspect()
    inspector.image.show_landmarks.setChecked(True)
    spin_until(lambda: inspector.spectrum.power)
    spin_until(lambda: False, 2)
    window.grab().save(str(IMAGES / "window.png"))


if __name__ == "__main__":
    if not ("DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as home:
        (Path(home) / "downloads").symlink_to(user_folder("downloads"))
        os.environ["GANSCOPE_HOME"] = home
        make_evidence(Path(home) / "evidence")
        application, window = start_application(), MainWindow()
        choose_theme("Light")
        window.resize(1366, 730)
        window.show()
        take_screenshots(window, Path(home) / "evidence")
        window.close()

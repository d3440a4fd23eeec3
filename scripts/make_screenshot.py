"""Takes the README's screenshot, of the samples. Needs a display, such as Xvfb's."""

import os
import tempfile
from pathlib import Path

from benchmarks.window import spin_until
from ganscope.app.gui.launch import start_application
from ganscope.app.gui.main_window import MainWindow
from ganscope.app.gui.welcome import SAMPLES
from ganscope.engines.files import user_folder

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        (Path(home) / "downloads").symlink_to(user_folder("downloads"))
        os.environ["GANSCOPE_HOME"] = home
        application, window = start_application(), MainWindow()
        window.resize(1366, 730)
        window.show()
        window.open_paths([str(SAMPLES / "astronaut-simulated.png"), str(SAMPLES)])
        spin_until(lambda: window.commands.workspace.spectrum.power and not window.commands.session.status.active)
        spin_until(lambda: False, 1)
        window.grab().save(str(Path(__file__).parents[1] / "docs" / "images" / "window.png"))
        window.close()

import numpy as np
import psutil
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QMessageBox, QPushButton, QWizard

from ganscope.app.gui.kit.jobs import JobRunner
from ganscope.app.gui.wizards.evaluation_dialog import EvaluationDialog
from ganscope.app.gui.wizards.generator_wizard import GeneratorWizard
from ganscope.app.gui.wizards.landmark_wizard import LandmarkWizard
from ganscope.app.gui.wizards.model_manager import ModelManager
from ganscope.app.gui.wizards.simulator_wizard import SimulatorWizard
from ganscope.engines.models import store as model_store
from ganscope.engines.spectrum.design import NetworkDesign
from ganscope.trainers.presets import PRESETS, Recipe, Simulation
from tests.app.gui import made_up_lessons
from tests.conftest import ROOT
from tests.dropping import drop
from tests.pictures import checkered, crops, photo, portrait, save_all


@pytest.fixture
def open_wizard(window, monkeypatch):
    monkeypatch.setitem(PRESETS, "quick", Recipe(NetworkDesign(), 30, Simulation(1, 8, 64, snapshots=1), density=20))

    def run():
        window.menu_actions["Train simulator from real photos…"].trigger()
        return window.findChildren(SimulatorWizard)[-1]

    return run


def test_from_a_folder_through_cancel_and_resume_to_a_verdict_by_the_new_model(
    window, open_wizard, wait, show, tmp_path
):
    folder = save_all(tmp_path / "photos", crops(24))
    (folder / "corrupt.jpg").write_bytes(b"\xff\xd8\xff and no more")
    wizard = open_wizard()
    drop(wizard.photos, folder)
    wait(wizard.photos.isComplete)
    assert wizard.photos.summary.text().startswith("24 photos are usable and 1 were skipped")
    assert wizard.photos.skipped.toPlainText().startswith("corrupt.jpg: The JPEG header is truncated")
    assert not wizard.photos.thumbnails.pixmap().isNull()
    wizard.next()
    wait(lambda: wizard.choices.estimate.text().startswith("About"))
    assert wizard.button(QWizard.WizardButton.NextButton).text() == "Start training"
    wizard.next()
    wait(lambda: "detector" in wizard.training.points)
    assert "reconstruction" in wizard.training.points
    assert not any(panel.pixmap().isNull() for panel in wizard.training.panels)
    assert wizard.windowModality() == Qt.WindowModality.NonModal
    running = set(psutil.Process().children())
    wizard.button(QWizard.WizardButton.CancelButton).click()
    assert len(running - set(psutil.Process().children())) == 1

    wizard = open_wizard()
    wait(wizard.photos.isComplete)
    wizard.next()
    wizard.next()
    wait(lambda: not wizard.training.job.running)
    assert wizard.currentPage() is wizard.results, wizard.training.message.text()
    assert "reconstruction" not in wizard.training.points
    assert "simulated" in wizard.results.caution.text()
    assert "False alarms" in wizard.results.summary.text()
    wizard.results.name.setText("Holiday photos")
    wizard.button(QWizard.WizardButton.FinishButton).click()

    photo().save(tmp_path / "question.png")
    record = show(tmp_path / "question.png").record
    assert (record.models[0].name, record.spectrum is not None) == ("Holiday photos", True)
    assert [model.card.name for model in model_store.list_models()[0] if not model_store.is_shipped(model)] == [
        "Holiday photos"
    ]


@pytest.mark.parametrize(("count", "message"), [(0, "is empty"), (3, "Too few photos")])
def test_unfit_folder_gets_a_clear_message(open_wizard, wait, tmp_path, count, message):
    wizard = open_wizard()
    wizard.photos.folder.choose(str(save_all(tmp_path / "photos", crops(count))))
    wait(lambda: message in wizard.photos.summary.text())
    assert not wizard.button(QWizard.WizardButton.NextButton).isEnabled()


def test_landmark_wizard_trains_and_uses_an_svm(window, wait, tmp_path):
    faces = [portrait().rotate(angle, Image.Resampling.BICUBIC) for angle in np.linspace(-12, 12, 32)]
    window.menu_actions["Train landmark SVM…"].trigger()
    wizard = window.findChild(LandmarkWizard)
    wizard.faces.real.choose(str(save_all(tmp_path / "real", faces[::2])))
    wizard.faces.fake.choose(str(save_all(tmp_path / "fake", faces[1::2])))
    wizard.next()
    wait(lambda: not wizard.training.job.running)
    assert wizard.currentPage() is wizard.results, wizard.training.message.text()
    wizard.button(QWizard.WizardButton.FinishButton).click()
    assert window.commands.session.settings.by_kind["landmarks"].card.name == "My landmarks (dlib)"


@pytest.fixture
def with_made_up_lessons(monkeypatch):
    """Real teaching takes minutes, and has tests of its own. The list gains each job that the wizard asks for."""
    asked, start = [], JobRunner.start

    def start_a_stand_in(runner, work, *arguments):
        asked.append((work, *arguments))
        name = work.rpartition(":")[2]
        start(runner, f"tests.app.gui.made_up_lessons:{name}" if hasattr(made_up_lessons, name) else work, *arguments)

    monkeypatch.setattr(JobRunner, "start", start_a_stand_in)
    return asked


def own_models():
    return [model.card.name for model in model_store.list_models()[0] if not model_store.is_shipped(model)]


@pytest.mark.parametrize("ending", ["Save", "Discard"])
def test_teaching_shows_its_gain_and_false_alarms_before_anything_is_saved(
    window, with_made_up_lessons, wait, tmp_path, home, ending
):
    window.menu_actions["Teach it a generator…"].trigger()
    wizard = window.findChild(GeneratorWizard)
    wizard.folders.fake.choose(tmp_path / "new generator")
    wizard.folders.real.choose(tmp_path / "photos")
    assert wizard.button(QWizard.WizardButton.NextButton).text() == "Start training"
    wizard.next()
    wait(lambda: not wizard.training.job.running)
    lesson = wizard.lesson
    assert wizard.currentPage() is lesson, wizard.training.message.text()
    assert with_made_up_lessons[0][:3] == (
        "ganscope.trainers.guided:teach",
        tmp_path / "new generator",
        tmp_path / "photos",
    )
    assert lesson.summary.text() == "It catches 30 more of the examples, and accuses 1 more real photo."
    assert all(figure in lesson.figures.text() for figure in ("10 of 50", "40 of 50", "0 of 20", "1 of 20"))
    assert (lesson.use.isChecked(), own_models()) == (False, [])
    lesson.name.setText("Taught")
    next(button for button in wizard.findChildren(QPushButton) if button.text() == ending).click()
    assert (own_models(), list(home.glob("training/*.safetensors"))) == (["Taught"] if ending == "Save" else [], [])


def test_the_autoencoder_is_offered_beside_autogan_with_the_same_live_spectra(
    open_wizard, with_made_up_lessons, wait, tmp_path
):
    wizard = open_wizard()
    wizard.photos.folder.choose(save_all(tmp_path / "photos", crops(24)))
    wait(wizard.photos.isComplete)
    wizard.choices.simulator.setCurrentIndex(wizard.choices.simulator.findData("autoencoder"))
    wizard.next()
    wait(lambda: wizard.choices.estimate.text().startswith("About 5 min"))
    assert not wizard.choices.preset.isVisible()
    wizard.next()
    wait(lambda: not wizard.training.job.running)
    assert with_made_up_lessons[-1][:2] == ("ganscope.trainers.guided:autoencoder", wizard.photos.survey.usable)
    assert not any(panel.pixmap().isNull() for panel in wizard.training.panels)
    assert "simulated fakes" in wizard.lesson.summary.text()
    assert "not been measured" in wizard.lesson.caution.text()


def test_model_manager(window, wait, answer_dialogs, monkeypatch, tmp_path):
    stored = ROOT / "tests" / "fixtures" / "model-1.safetensors"
    window.menu_actions["Manage models…"].trigger()
    manager, session = window.findChild(ModelManager), window.commands.session
    shipped = session.settings.key
    answer_dialogs(stored)
    manager.buttons["Import…"].click()
    manager.tree.setCurrentItem(manager.tree.topLevelItem(len(model_store.kinds())))
    assert "simulated" in manager.card.toPlainText()
    assert "Wrongly cleared" in manager.card.toPlainText().splitlines()
    manager.buttons["Use"].click()
    assert session.settings.key != shipped
    answer_dialogs(tmp_path / "copy.safetensors")
    manager.buttons["Export…"].click()
    assert (tmp_path / "copy.safetensors").read_bytes() == stored.read_bytes()
    manager.buttons["Restore shipped"].click()
    assert session.settings.key == shipped

    photo().save(tmp_path / "cup.png")
    answer_dialogs(tmp_path / "cup.png")
    monkeypatch.setattr(QInputDialog, "getItem", lambda *arguments, **_: (arguments[3][0], True))
    manager.buttons["Apply simulator…"].click()
    wait(lambda: window.commands.workspace.triage.selection.current)
    assert window.commands.workspace.triage.selection.current.name == "cup-simulated.png"
    manager.buttons["Export…"].click()
    assert "never overwritten" in manager.banner.message.text()
    manager.buttons["Import…"].click()
    assert "not a GANscope model" in manager.banner.message.text()
    monkeypatch.setattr(QMessageBox, "exec", lambda _: QMessageBox.StandardButton.Yes)
    manager.buttons["Delete…"].click()
    assert len(manager.models) == len(model_store.kinds())


def test_evaluation_from_the_window(window, wait, answer_dialogs, tmp_path):
    save_all(tmp_path / "real" / "crops", crops(5))
    save_all(tmp_path / "fake" / "grid", map(checkered, crops(5)))
    window.menu_actions["Evaluate on labelled folders…"].trigger()
    dialog = window.findChild(EvaluationDialog)
    dialog.data.choose(str(tmp_path))
    for box in dialog.conditions[1:]:
        box.setChecked(False)
    dialog.start.click()
    wait(lambda: not dialog.job.running)
    assert "fake/grid" in dialog.page.toPlainText(), dialog.message.text()
    curve = dialog.rocs[0].listDataItems()[0]
    assert (list(curve.xData), list(curve.yData)) == dialog.evaluation.conditions[0].roc
    assert "1.000–1.000" not in dialog.page.toPlainText()
    answer_dialogs(tmp_path / "figures.pdf")
    dialog.save.click()
    wait(lambda: not dialog.saver.running)
    assert (tmp_path / "figures.pdf").read_bytes().startswith(b"%PDF")

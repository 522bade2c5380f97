import pytest
from click.testing import CliRunner
from hypothesis import settings

from edge.commands.main import main
from edge.inference.model_file import load, save
from edge.photo_set import list_photos
from models.demo import write_drawn_photos
from models.training import Options, train

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def drawn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawn")
    write_drawn_photos(folder / "train", 30, seed=1)
    write_drawn_photos(folder / "test", 15, seed=2)
    return folder


@pytest.fixture(scope="session")
def model_path(drawn):
    training = train(list_photos(drawn / "train"), Options(recipe="mlp", keep=["ripe"]))
    save(training.chosen.classifier.model, drawn / "drawn.sortbin")
    return drawn / "drawn.sortbin"


@pytest.fixture(scope="session")
def classifier(model_path):
    return load(model_path)


@pytest.fixture
def sortbin():
    """Run the command. An exception that would print a traceback fails the test."""
    return lambda *words: CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


@pytest.fixture
def refused(sortbin):
    """Run a command that must fail with one line on standard error, and return that line."""

    def run(*words):
        result = sortbin(*words)
        assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1), result.output
        return result.stderr

    return run

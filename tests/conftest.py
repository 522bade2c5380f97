import pytest
from click.testing import CliRunner
from hypothesis import settings

from edge.commands.main import main
from edge.inference.model_file import load
from edge.virtual import DRAWN_MODEL

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def model_path():
    return DRAWN_MODEL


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

import subprocess
import sys


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_help_lists_the_commands_without_loading_numpy():
    result = run_python("import sys; sys.modules['numpy'] = None; from edge.commands.main import main; main(['-h'])")
    assert all(name in result.stdout for name in ("demo", "train", "replay"))


def test_a_host_command_on_a_board_says_what_to_install():
    block = "import sys; sys.modules.update(dict.fromkeys(['PIL', 'joblib', 'scipy', 'sklearn']))"
    result = run_python(f"{block}; from edge.commands.main import main; main(['train', '.', '-o', 'x'])")
    assert 'pip install "sortbin[host] @ ' in result.stderr
    assert "Traceback" not in result.stderr

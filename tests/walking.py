"""Following a page of docs/walkthroughs as its reader would, in a folder that has none of this checkout."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from tests.pictures import ROOT


def repository_in(folder):
    """Return a git repository of the files as they are now."""
    names = subprocess.check_output(["git", "ls-files", "-zco", "--exclude-standard"], cwd=ROOT, text=True).split("\0")
    for name in filter(lambda name: (ROOT / name).is_file(), names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    commit = "git init -q && git add -A && git -c user.name=test -c user.email=test@localhost commit -qm test"
    subprocess.run(commit, shell=True, cwd=folder, check=True)
    return folder


class Reader:
    """Each method takes the page's next block of code. `words` are what the page leaves to its reader, such as PORT."""

    def __init__(self, page, folder, **words):
        text = (ROOT / "docs" / "walkthroughs" / page).read_text(encoding="utf-8")
        self.blocks, self.folder, self.words = re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL), folder, words
        others = (each for each in os.get_exec_path() if Path(each) != Path(sys.executable).parent)
        self._environment = os.environ | {"PATH": os.pathsep.join([str(Path(sys._base_executable).parent), *others])}
        self._environment |= {"PYTHONPATH": "", "NUMBA_CACHE_DIR": str(folder.with_name("kernels"))}
        self._activation = ""

    def take(self, kind):
        found, text = self.blocks.pop(0)
        assert found == kind, text
        for word, meaning in self.words.items():
            text = text.replace(word, meaning)
        return text

    def _bash(self, script):
        # A background job ignores Ctrl-C, and so would its children.
        words = ["env", "--default-signal=INT", "bash", "-ec", f"{self._activation}\n{script}"]
        outputs = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(words, cwd=self.folder, env=self._environment, **outputs)

    def shell(self, script, status=0):
        output = (process := self._bash(script)).communicate()[0]
        assert process.returncode == status, output
        self._activation = next(iter(re.findall(r"(?m)^\. .*activate$", script)), self._activation)
        return output

    def run(self):
        return self.shell(self.take("sh"))

    def save(self, name):
        (self.folder / name).write_text(self.take({".py": "python", ".toml": "toml"}[Path(name).suffix]))

    @contextmanager
    def running(self, sought, ready=""):
        """Yield what a command names as it starts, and end it with Ctrl-C."""
        with self._bash(f"exec {self.take('sh')}") as process:
            try:
                output = ""
                while not (re.search(sought, output) and ready in output):
                    output += (line := process.stdout.readline())
                    assert line, output
                yield re.search(sought, output)[0]
                process.send_signal(signal.SIGINT)
                assert process.wait(30) == 0
            finally:
                process.kill()

    def converse(self):
        """Type each line after `>`. Every other is a wait, or must be in the answer, with anything for `...`."""
        for line in self.take("text").splitlines():
            if line.startswith("> "):
                answer = self.shell(f"sortbin console {self.words['PORT']} {line[2:]}")
            elif wait := re.fullmatch(r"\((\d+) s later\)", line):
                time.sleep(int(wait[1]))
            else:
                assert re.search(".*".join(map(re.escape, line.split("..."))), answer), (line, answer)

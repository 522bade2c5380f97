import sys

import click

from edge.commands import options
from edge.errors import SortbinError


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("port")
@click.argument("command", nargs=-1)
@options.as_json
def console(port: str, command: tuple[str, ...], as_json: bool) -> None:
    """Talk to a bin. PORT is like /dev/ttyUSB0 or COM3.

    It runs COMMAND, or each line that is piped in, or else is a terminal until Ctrl-].
    """
    from edge.commands.output import print_json, say
    from edge.console.client import Client, opened

    with opened(port) as line:
        if not command and not as_json and sys.stdin.isatty():
            _be_a_terminal(line)
            return
        client = Client(line)
        for text in [" ".join(command)] if command else sys.stdin:
            answer = client.ask(" ".join(text.split()) or "ok")
            if as_json:
                print_json(answer)
            for said in () if as_json else [*answer.get("text", ()), *filter(None, [answer.get("ask")])]:
                say(said)
            sys.stdout.flush()
            if "error" in answer:
                raise SortbinError(answer["error"])


def _be_a_terminal(line: object) -> None:
    from serial.tools.miniterm import Miniterm

    terminal = Miniterm(line, eol="cr", filters=["direct"])
    terminal.rx_transformations = []
    terminal.set_rx_encoding("utf-8")
    terminal.set_tx_encoding("utf-8")
    click.echo("Type help, or ayuda. Ctrl-] leaves.")
    terminal.start()
    try:
        terminal.join(transmit_only=True)
    finally:
        terminal.stop()
        terminal.join()
        terminal.console.cleanup()

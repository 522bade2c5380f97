"""What belongs to one session."""

from dataclasses import dataclass

from edge.console.desk import Desk


@dataclass
class Seat:
    desk: Desk
    as_json: bool = False
    echoes: bool = True
    own_language: str | None = None
    unlocked: str | None = None  # the stored form of the PIN that was given

    @property
    def language(self) -> str:
        return self.own_language or self.desk.now.index.language

    @property
    def may_change(self) -> bool:
        return self.desk.now.index.pin in (None, self.unlocked)

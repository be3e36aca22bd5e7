"""What Undo and Redo go back to. A state holds files and trees, but no table in memory and no worker."""

from dataclasses import dataclass, field, replace

from dashboard.state.inputs import Inputs
from dashboard.state.workspace import Workspace

MOST_STATES = 10
MOST_BYTES = 200_000_000
"""Of files that only the older states hold. The latest state stays, whatever its size."""


@dataclass(frozen=True)
class State:
    change: str
    """In words, what leads from this state to the next: "the change of the table"."""
    inputs: Inputs
    workspace: Workspace | None
    """Its own inputs are older, if `inputs` had not passed the check."""

    @property
    def sizes(self) -> dict[int, int]:
        """Of its files, by identity, since states share them."""
        files = self.inputs.files | (self.workspace.inputs.files if self.workspace else set())
        return {id(file.content): len(file.content) for file in files}


@dataclass
class History:
    past: list[State] = field(default_factory=list)
    future: list[State] = field(default_factory=list)
    """Each has its nearest state last."""

    def add(self, state: State) -> None:
        self.past, self.future = [*self.past, state][-MOST_STATES:], []
        while self._older_bytes() > MOST_BYTES:
            self.past = self.past[1:]

    def release(self, workspace: Workspace) -> None:
        """Until now the states held the workspace itself, so that they have all that was done in it since."""
        copy = workspace.released()
        self.past, self.future = (
            [replace(state, workspace=copy) if state.workspace is workspace else state for state in states]
            for states in (self.past, self.future)
        )

    def _older_bytes(self) -> int:
        *older, latest = (state.sizes for state in self.past)
        sizes = {file: size for one in older for file, size in one.items() if file not in latest}
        return sum(sizes.values())

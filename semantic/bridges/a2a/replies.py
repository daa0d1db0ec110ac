"""Translates the upstream agent's answers to one call, in place."""

from collections.abc import Iterable, Sequence
from uuid import uuid4

from a2a.helpers import new_message, new_text_part
from a2a.server.events import Event
from a2a.types import Artifact, Message, Part, Role, Task, TaskState, TaskStatus, TaskStatusUpdateEvent

from semantic.model import Concept
from semantic.translator import Translator

from .message_parts import EXTENSION, check_part, concept_of, deliver, read_value, verdict_part

_WITHHELD = "The agent has acted and answered, but its answer can't be translated. Sending again would repeat the work."


class ReplyStream:
    """A part that can't be translated is replaced by its verdict. A task that loses a result this way has failed."""

    def __init__(self, translator: Translator) -> None:
        self._translator, self._agent = translator, translator.pair.target
        self._asked: list[Concept] = []
        self._lost: dict[str, list[Part]] = {}
        """The verdicts in each artifact."""

    def note_requests(self, messages: Iterable[Message]) -> None:
        parts = (part for message in messages if message.role == Role.ROLE_USER for part in message.parts)
        self._asked += filter(None, (concept_of(read_value(part.data), self._agent) for part in parts))

    def translate(self, event: Event) -> Event:
        if isinstance(event, Task):
            return self.task(event)
        if isinstance(event, Message):
            if verdicts := self._parts(event.parts, self._expected()):
                task = Task(id=str(uuid4()), context_id=event.context_id or str(uuid4()))
                _fail(task.status, task.id, task.context_id, verdicts)
                return task
        elif isinstance(event, TaskStatusUpdateEvent):
            self._status(event.status, event.task_id, event.context_id)
        else:
            self._artifact(event.artifact, append=event.append)
        return event

    def task(self, task: Task) -> Task:
        self.note_requests(task.history)
        self._lost.clear()
        for message in task.history:
            self._parts(message.parts, None if message.role == Role.ROLE_USER else self._expected())
        for artifact in task.artifacts:
            self._artifact(artifact, append=True)
        self._status(task.status, task.id, task.context_id)
        return task

    def _artifact(self, artifact: Artifact, *, append: bool) -> None:
        earlier = self._lost.get(artifact.artifact_id, []) if append else []
        verdicts = self._parts(artifact.parts, self._expected())
        self._lost[artifact.artifact_id] = earlier or verdicts

    def _status(self, status: TaskStatus, task_id: str, context_id: str) -> None:
        verdicts = self._parts(status.message.parts, self._expected())
        if status.state == TaskState.TASK_STATE_COMPLETED:
            verdicts += [part for parts in self._lost.values() for part in parts]
            if verdicts:
                _fail(status, task_id, context_id, verdicts)

    def _parts(self, parts: Sequence[Part], expected: Concept | None) -> list[Part]:
        """Gives the verdicts that took a part's place."""
        verdicts = []
        for index, part in enumerate(parts):
            verdict = check_part(self._translator, part, expected, is_reply=True)
            if verdict.problems:
                verdicts.append(verdict_part(verdict, index))
                part.CopyFrom(verdicts[-1])
            elif part.HasField("data"):
                deliver(part, verdict)
                part.metadata[EXTENSION] = {"status": verdict.status, "changes": verdict.to_dict()["changes"]}
            elif EXTENSION in part.metadata:
                del part.metadata[EXTENSION]
        return verdicts

    def _expected(self) -> Concept | None:
        """The reply that the upstream agent's schema promises to this task, where there is just one."""
        return self._translator.declared_reply(self._asked or self._agent.concepts.values())


def _fail(status: TaskStatus, task_id: str, context_id: str, verdicts: list[Part]) -> None:
    status.state = TaskState.TASK_STATE_FAILED
    status.message.CopyFrom(new_message([new_text_part(_WITHHELD), *verdicts], context_id, task_id))
